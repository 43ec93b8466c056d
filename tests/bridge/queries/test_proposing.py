"""A sentence that comes by `propose`."""

import json

import pytest

from rulebridge.bridge.table.requests import Request

SENTENCE = 'propose "Soft Step: +2 to sneak in the dark"'


def test_a_sentence_is_offered_back_and_the_offer_proposes_it(table, ask, play):
    refused = table.play(SENTENCE, "Ann")
    (offer,) = refused["offers"]
    assert (refused["ok"], ask("proposals")) == (False, [])
    assert "Add 2 to sneak rolls, if dark is on." in refused["text"]
    assert f"{SENTENCE} reading 1" == offer["command"] in refused["text"]
    play(f"approve {play(offer['command'], player='Ann')['seq']}", 'take "Soft Step" as Birch')
    assert play("roll sneak as Birch dice=4 dark=on")["rolls"][0]["total"] == 4 + 3 + 2


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ('propose "+2 to sneak in the dark"', 'propose "My Rule: +2 to sneak in the dark"'),
        (f"{SENTENCE} reading 2", "no reading 2"),
        (f"{SENTENCE} reading", "double quotes"),
        ('propose "Odd One: You wibble 3 frobs"', "Propose it as a reminder"),
    ],
)
def test_what_cannot_be_proposed_says_what_to_send(table, ask, command, words):
    assert words in table.play(command, "Ann")["text"]
    assert ask("proposals") == []


def test_an_unknown_name_is_told_at_once_and_is_checked_off_the_tables_thread(table, ask):
    request = Request('propose "knack Odd: +1 to snaek"', "Ann", id="1")
    reply = table.submit(request)
    assert ask("proposals") == []
    record = table.settle(request, reply.later()).record
    assert "did you mean sneak" in record["warnings"][0]["public"]
    assert table.submit(request).repeat
    assert [each["name"] for each in ask("proposals")] == ["Odd"]


def test_no_guess_names_a_rule_of_the_gms(table):
    told = [
        json.dumps(table.play('propose "knack Odd: +1 to strike when target has Dragin"', x)) for x in (None, "Ann")
    ]
    assert ["Dragon" in each for each in told] == [True, False]
    assert "called Dragin" in told[1]


def test_a_sentence_in_a_tables_file_is_reported_with_its_reading(table):
    (table.folder.rules_folder / "mine.rules").write_text("Soft Step: +2 to sneak in the dark")
    table.reload()
    assert all(each in table.rules_error.render() for each in ("Add 2 to sneak rolls, if dark is on.", "--fix"))
