"""Model-written sentences, each translated and then played against numbers worked out from the book."""

import json
from pathlib import Path

import pytest

from tests.dsl.sentences.probing import play, probe

CASES = [json.loads(each) for each in Path(__file__).with_name("played.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["sentence"][:50])
def test_a_sentence_does_what_it_says(case):
    play(probe(case["sentence"]), case["test"])
