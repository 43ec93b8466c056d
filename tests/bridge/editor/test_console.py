from concurrent.futures import ThreadPoolExecutor

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from rulebridge.bridge.editor import console
from tests.support.skirmish import Game

CTRL_C, CTRL_D = "\x03", "\x04"


@pytest.fixture(scope="module")
def game():
    game = Game('feat "Soft Step": toggle dark', "pack One\nfeat Riposte", "pack Two\nfeat Riposte")
    game.do('new npc "Wolf 2"', "apply Burning as Bo", "roll lore as Ann")
    return game


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("att", ["attack"]),
        ("attack r", ["attack ranged"]),
        ("attack ranged as a", ["attack ranged as Ann"]),
        ("attack at Bo, w", ["attack at Bo, Wolf", 'attack at Bo, "Wolf 2"']),
        ('attack at "Wolf 2', ['attack at "Wolf 2"']),
        ("attack manner=m", ["attack manner=melee"]),
        ("roll melee d", ["roll melee damage", "roll melee dc=", "roll melee dice=", "roll melee dark="]),
        ("roll lore dark=y", ["roll lore dark=yes"]),
        ('take "so', ['take "Soft Step"']),
        ("take step", ['take "Soft Step"']),
        ("take rip", ["take One.Riposte", "take Two.Riposte"]),
        ("apply d", ["apply Dazed", "apply Down"]),
        ("remove ", ["remove Burning"]),
        ("set ag", ["set AGI="]),
        ("answer p", ["answer Push", "answer pass"]),
    ],
)
def test_completion(game, typed, lines):
    found = console.CommandCompleter(game).get_completions(Document(typed), CompleteEvent())
    assert sorted(typed[: len(typed) + each.start_position] + each.text for each in found) == sorted(lines)


def test_history_outlives_the_console(game, tmp_path, monkeypatch):
    monkeypatch.setattr(console, "user_state_path", lambda *_, **__: tmp_path)

    def typing(keys):
        with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
            keyboard.send_text(keys)
            return list(console.typed_lines(game))

    # Playwright may be running an event loop on this thread.
    with ThreadPoolExecutor(1) as pool:
        said = pool.map(typing, [f"show Ann\rnever mind{CTRL_C}quit\r", f"help\r{CTRL_D}"])
        assert list(said) == [["show Ann"], ["help"]]
    assert list(console._history().load_history_strings()) == ["help", "quit", "show Ann"]
