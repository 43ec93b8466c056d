"""Runs the command line in this process."""

import json
from typing import NamedTuple

from click.testing import CliRunner

from rulebridge.bridge.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*arguments, typed=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)
    return Ran(result.exit_code, result.stdout, result.stderr)
