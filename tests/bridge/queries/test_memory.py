import gc
import weakref
from types import SimpleNamespace

import pytest

from rulebridge.bridge.authoring import drafts, garbage


@pytest.mark.parametrize(("later", "freed"), [(1_500, False), (2_500, True)])
def test_old_drafts_are_freed_once_memory_has_doubled(table, monkeypatch, later, freed):
    # The real count is the whole suite's.
    blocks = SimpleNamespace(now=1_000)
    monkeypatch.setattr(garbage, "sys", SimpleNamespace(getallocatedblocks=lambda: blocks.now))
    monkeypatch.setattr(garbage, "_in_use", 0)

    def check(number):
        rules = drafts.loaded(drafts.draft_of(table, f'rule R{number}: note "{number}"')).sound()
        return weakref.ref(rules.features[f"r{number}"][0])

    gc.disable()
    try:
        # The latest few are kept on purpose.
        first, *_ = [check(number) for number in range(6)]
        blocks.now = later
        check(6)
        assert (first() is None) == freed
    finally:
        gc.enable()
