import os
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from rulebridge.bridge import jobs
from rulebridge.bridge.table.table import Table
from rulebridge.dsl import BadRules, RuleError, load
from tests.support.skirmish import Game


@pytest.fixture
def children():
    with closing(jobs.Children()) as made:
        yield made


def test_a_child_is_kept_and_one_that_died_is_replaced(children):
    first = children.run(os.getpid, 60, "Asking")
    assert children.run(os.getpid, 60, "Asking") == first != os.getpid()
    children.idle[0].kill()
    children.idle[0].wait()
    assert children.run(os.getpid, 60, "Asking") != first


def test_a_child_that_misses_its_deadline_is_ended(children):
    with pytest.raises(RuleError, match=r"Sleeping took more than 0\.2 seconds"):
        children.run(partial(time.sleep, 60), 0.2, "Sleeping")
    assert children.idle == []


def test_a_child_leaves_when_its_parent_is_gone(children):
    children.run(os.getpid, 60, "Asking")
    children.idle[0].stdin.close()
    assert children.idle[0].wait(30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_memory_is_capped(children):
    with pytest.raises(RuleError, match="too much memory"):
        children.run(partial(bytearray, 2 * jobs.MEMORY_BYTES), 60, "Growing")


def test_errors_come_back_with_their_places(children):
    with pytest.raises(BadRules) as caught:
        children.run(partial(load, "game tiny\nvalue A = B"), 60, "Loading")
    assert [(each.code, each.span.line, each.span.text) for each in caught.value.diagnostics] == [
        ("unknown_name", 2, "B")
    ]


def test_a_table_travels_and_is_left_as_it_was(children):
    game = Game()
    before = game.state()
    for runner in (children, jobs.InPlace()):
        assert runner.run(partial(Table.play, game.fork(), "dismiss Wolf"), 60, "Playing")["text"] == "Wolf is gone."
    assert game.state() == before
