import gc
import sys

from rulebridge.bridge.authoring import garbage


def test_old_drafts_are_freed_without_waiting_for_the_collector(ask, monkeypatch):
    # This game is so small that it would take thousands of drafts to double the suite's memory.
    monkeypatch.setattr(garbage, "_GROWTH", 1)
    monkeypatch.setattr(garbage, "_in_use", 0)
    gc.collect()
    gc.disable()
    try:
        blocks = []
        for number in range(11):
            # With a kind of its own, a draft shares nothing with the rules in force.
            assert ask("review", text=f'kind gift\ngift R{number}: note "{number}"')["ok"]
            blocks.append(sys.getallocatedblocks())
    finally:
        gc.enable()
    # The first few are kept on purpose, and show what one costs.
    assert blocks[-1] - blocks[5] < 2 * (blocks[3] - blocks[1])
