"""The child process. It answers one job a line until its input ends."""

import json
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from rulebridge.bridge.table import records
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.weighing import answers
from rulebridge.bridge.table.weighing.exploring import Effort
from rulebridge.bridge.table.weighing.stage import Stage
from rulebridge.bridge.table.weighing.wording import odds_text
from rulebridge.dsl.checker.model import Rules
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source

MEMORY_BYTES = 2**30
# An answer must leave room for other frames in what a client may have unsent.
ANSWER_BYTES = 250_000


@lru_cache(maxsize=2)
def _rules(sources: tuple[tuple[str, str, str | None], ...]) -> Rules:
    return load(*(Source(*each) for each in sources))


def answer(job: dict[str, Any]) -> dict[str, Any]:
    stage = Stage(_rules(tuple(map(tuple, job["sources"]))), job["state"], job["player"])
    # The rest of the time is for starting, and to spare.
    effort, question = Effort(seconds=job["seconds"] * 0.6), job["question"]
    with stage.trying():
        for command in job["setup"]:
            stage.set_up(command)
        if isinstance(question, int):
            return answers.chances(stage, question, effort)
        found = answers.weigh(stage, question, effort, job["positions"])
    return found | {"text": odds_text(found)}


def _reply(job: dict[str, Any]) -> str:
    try:
        line = json.dumps(answer(job))
        if len(line) <= ANSWER_BYTES:
            return line
        error = RuleError("limit", "These odds are too long to send.", hint="Use rulebridge odds at a terminal.")
    except MemoryError:
        error = RuleError("limit", "These odds need too much memory.", hint="Use fewer or smaller dice.")
    except Exception as fault:
        error = as_error(fault)
    if job["player"] is not None and error.public:
        error = RuleError(error.code, error.public)
    return json.dumps({"error": records.of_error(Request(""), error)["error"]})


def main() -> None:
    # Ctrl+C at the bridge's terminal is for the bridge, which then closes the pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(_reply(json.loads(line)).encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
