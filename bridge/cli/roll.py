from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _formulas, _options
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime.trace import roll_json, roll_text
from rulebridge.dsl.syntax.literals import to_number


@click.command(context_settings=_formulas.SETTINGS)
@_formulas.options
@click.option("--dice", metavar="7,4", help="The faces, in the order drawn, in place of chance.")
def command(
    words: Sequence[str],
    assignments: Sequence[str],
    dialect: str | None,
    system: str | None,
    rule_files: Sequence[Path],
    as_json: bool,
    dice: str | None,
) -> None:
    """Roll one formula, with no table."""
    with _options.json_errors(as_json):
        formula = _formulas.read_formula(words, assignments, dialect, system, rule_files)
        roll = roll_json(
            formula.roll(None if dice is None else [_face(each.strip()) for each in dice.split(",") if dice])
        )
    if as_json:
        _options.print_json({"ok": True, "rolls": [roll], "question": None, "changes": [], "text": roll_text(roll)})
    else:
        click.echo(roll_text(roll))


def _face(text: str) -> int:
    face = to_number(text)
    if not isinstance(face, int):
        raise RuleError("bad_dice", f"{text or 'Nothing'} is not a face of a die.", hint="Write --dice 7,4.")
    return face
