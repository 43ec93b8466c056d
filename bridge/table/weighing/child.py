"""Asks a child process for odds, and ends it if it misses its deadline. It is kept for the next question."""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from rulebridge.bridge.table.weighing.jobs import Job
from rulebridge.dsl.errors import RuleError

DEADLINE_SECONDS = 10


class ChildError(RuleError):
    """An error as the child told it. Its place cannot be a span, since the text that it points into stayed there."""

    def __init__(self, told: dict[str, Any]) -> None:
        super().__init__(told["code"], told["message"], hint=told.get("hint", ""))
        self.told = told

    def to_json(self) -> dict[str, Any]:
        return dict(self.told)


class Child:
    def __init__(self, seconds: float = DEADLINE_SECONDS) -> None:
        self.seconds = seconds
        self.process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def ask(self, job: Job) -> dict[str, Any]:
        """Blocks, so call it off the table's thread."""
        sources = [[each.name, each.text, each.pack] for each in job.sources]
        line = json.dumps(vars(job) | {"sources": sources, "seconds": self.seconds}).encode() + b"\n"
        if not self._turn.acquire(timeout=DEADLINE_SECONDS):
            raise RuleError("busy", "Other odds are still being worked out.", hint="Ask again in a moment.")
        try:
            answer: dict[str, Any] = json.loads(self._exchange(line))
        finally:
            self._turn.release()
        if "error" in answer:
            raise ChildError(answer["error"])
        return answer

    def _exchange(self, line: bytes) -> bytes:
        process = self._running()
        assert process.stdin and process.stdout
        deadline = threading.Timer(self.seconds, process.kill)
        deadline.start()
        answer = b""
        try:
            with suppress(OSError):
                process.stdin.write(line)
                process.stdin.flush()
                answer = process.stdout.readline()
        finally:
            late = deadline.finished.is_set()
            deadline.cancel()
            if late or not answer.endswith(b"\n"):
                self.stop()
        if not answer.endswith(b"\n"):
            why = f"took more than {self.seconds:g} seconds" if late else "could not be worked out"
            raise RuleError("limit", f"These odds {why}.", hint="rulebridge odds at a terminal has no deadline.")
        return answer

    def _running(self) -> "subprocess.Popen[bytes]":
        if self.process is None or self.process.poll() is not None:
            self.stop()
            # -P, so that no file in the table's folder is taken for a module.
            command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
            try:
                self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            except OSError as error:
                raise RuleError("busy", f"No process could be started for odds: {error.strerror}.") from None
        return self.process

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            # Leaving the block closes its pipes and waits for it.
            with suppress(OSError), process:
                pass


_child = Child()
atexit.register(_child.stop)
ask = _child.ask
