"""Pins hash the decoded text, so each encoding must always read as what was written."""

import subprocess
import sys

import pytest

from rulebridge.bridge.packs import finding
from rulebridge.bridge.packs.decoding import decode

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
# Short lines are where a guess from the look of the text goes wrong.
LINES = ["next\n", "new Zoë\n", "new Æsa\n", "new ÀÉÎÕÜ\n", "say ½ × 2\n", "roll 1d6 – 1\n ", "take “Café Step”"]


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "cp1252"), *((mark, each) for each in UNICODE for mark in ("", "\ufeff"))]
)
def test_text_reads_as_it_was_written(mark, encoding):
    files = [each.read_text(encoding="utf-8") + "# Café\n" for each in finding.SHIPPED.glob("*/*.rules")]
    wide = [] if encoding == "cp1252" else ["new 林 STR=3\n", "new Аня STR=3\n", 'new "🐺"\n']
    for text in (*LINES, *wide, *files):
        text = text.encode(encoding, "replace").decode(encoding)
        assert decode((mark + text).encode(encoding)) == text


def test_a_byte_with_no_meaning_spoils_only_itself():
    assert decode(b"# \x81\r\nnew Zo\xeb") == "# \ufffd\nnew Zoë"
    assert decode(b"\xef\xbb\xbfnew Zo\xeb") == "new Zoë"
    assert decode(b"") == ""


def test_a_plain_roll_does_not_load_the_library():
    command = [sys.executable, "-X", "importtime", "-m", "rulebridge.bridge.cli", "roll", "2d6"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "lark" in imported and "charset_normalizer" not in imported
