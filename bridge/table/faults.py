"""Turns a mistake of ours into a coded error, so that play goes on."""

import logging

from rulebridge.dsl.errors import RuleError


def as_error(fault: Exception) -> RuleError:
    """The fault's own text may hold a hidden number or a path, so it goes to the log alone."""
    if isinstance(fault, RuleError):
        return fault
    logging.getLogger("rulebridge").error("A fault in rulebridge. Please report it, with these lines:", exc_info=fault)
    hint = "The table is safe. The bridge's window has the details; please report them."
    return RuleError("internal", "rulebridge met a fault of its own.", hint=hint)
