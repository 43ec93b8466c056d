"""The bridge and the clients put a result in the same words."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import rulebridge.bridge.clients
from rulebridge.bridge.table.views import change_text, shown
from rulebridge.dsl.runtime.trace import roll_text

CASES = json.loads((Path(__file__).parents[3] / "support" / "words.json").read_text(encoding="utf-8"))
GIVEN, WANTED = ({kind: [case[at] for case in cases] for kind, cases in CASES.items()} for at in (0, 1))
WORDS = Path(rulebridge.bridge.clients.__file__).parent / "common" / "words.js"
# Lays the clients' pieces out as the bridge's plain text does.
IN_JAVASCRIPT = """
const joined = (between, ...pieces) => pieces.filter(Boolean).join(between);
const head = (roll) => joined(" = ", joined(": ", roll.who, roll.name), roll.total !== null && shown(roll.total));
const lines = (roll) => [
  joined("  ", joined(", ", head(roll), verdict(roll)), roll.parts.length && `(${partsText(roll.parts)})`),
  joined(": ", advantageText(roll), triesText(roll.tries ?? [])),
  ...rollNotes(roll).map(({ text }) => text.replace(/^Dice/, "dice")),
];
console.log(JSON.stringify({
  values: given.values.map(shown),
  changes: given.changes.map((each) => changeWords(each).join("").replace("→", "->")),
  rolls: given.rolls.map((each) => lines(each).filter(Boolean)),
}));
"""


def test_the_bridges_words():
    assert list(map(shown, GIVEN["values"])) == WANTED["values"]
    assert list(map(change_text, GIVEN["changes"])) == WANTED["changes"]
    assert [roll_text(each).split("\n  ") for each in GIVEN["rolls"]] == WANTED["rolls"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_clients_words():
    program = f"{WORDS.read_text(encoding='utf-8')}\nconst given = {json.dumps(GIVEN)};\n{IN_JAVASCRIPT}"
    said = subprocess.check_output(["node", "--input-type=module"], input=program, encoding="utf-8")
    assert json.loads(said) == WANTED
