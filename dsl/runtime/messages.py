"""Fills in the text of `say`, `warn` and the like."""

from rulebridge.dsl import limits
from rulebridge.dsl.runtime.roll import Roll
from rulebridge.dsl.runtime.run import Frame, Line
from rulebridge.dsl.runtime.things import Number, as_list, label
from rulebridge.dsl.syntax import statements as s


def told(frame: Frame, message: s.Message) -> Line:
    """The message in full, and with a ? for each hidden number."""
    full, public = "", ""
    for piece in message.pieces:
        secrets = frame.run.secrets
        value = piece if isinstance(piece, str) else piece.evaluate(frame)
        frame.run.step(None, 1 + len(value) // 20 if isinstance(value, str) else len(as_list(value)))
        text = value if isinstance(value, str) else label(value)
        hidden = frame.run.secrets != secrets or (isinstance(value, Roll) and value.secret)
        hidden = hidden and any(isinstance(each, Number | Roll) for each in as_list(value))
        full, public = full + text, public + ("?" if hidden else text)
    return Line(full[: limits.TEXT_LENGTH], public[: limits.TEXT_LENGTH])


def for_owner(frame: Frame, message: s.Message) -> str:
    """For a sheet, which players read unless it is an NPC's."""
    said = told(frame, message)
    return said.text if frame.me.hidden else said.public or ""
