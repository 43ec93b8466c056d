"""Runs slow work where it can hold up nobody: in a child process, with a deadline and a cap on its memory.

Work is anything that pickles, such as a `partial` of a function with a forked table. Only this program's own
processes ever read the pickles.
"""

import atexit
import copyreg
import gc
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, Protocol, TypeVar

from rulebridge.bridge.table.faults import as_error
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.model import Rules
from rulebridge.dsl.syntax.source import Source

T = TypeVar("T")
MEMORY_BYTES = 2**30


class Runner(Protocol):
    def run(self, work: Callable[[], T], seconds: float, what: str) -> T:
        """Blocks, so call it off the table's thread. `what` names the work in an error: "Working out these odds"."""


class InPlace:
    """For where there are no processes. Only the language's own limits bound the work."""

    def run(self, work: Callable[[], T], seconds: float, what: str) -> T:
        return work()


class Children:
    """A child is kept for the next job, since starting one and loading its rules takes longer than most jobs."""

    def __init__(self) -> None:
        self.idle: list[subprocess.Popen[bytes]] = []

    def run(self, work: Callable[[], T], seconds: float, what: str) -> T:
        job, child = pickle.dumps(pickle.dumps(work)), self._child()
        assert child.stdin and child.stdout
        deadline = threading.Timer(seconds, child.kill)
        deadline.start()
        try:
            child.stdin.write(job)
            child.stdin.flush()
            outcome: T | Exception = pickle.load(child.stdout)
        except BaseException as fault:
            _end(child)
            if not isinstance(fault, OSError | EOFError | pickle.UnpicklingError):
                raise
            why = f"took more than {seconds:g} seconds" if deadline.finished.is_set() else "was stopped"
            raise RuleError("limit", f"{what} {why}.", hint="Nothing was changed.") from None
        finally:
            deadline.cancel()
        self.idle.append(child)
        if isinstance(outcome, MemoryError):
            raise RuleError("limit", f"{what} needs too much memory.", hint="Nothing was changed.")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _child(self) -> "subprocess.Popen[bytes]":
        with suppress(IndexError):
            while (child := self.idle.pop()).poll() is not None:
                _end(child)
            return child
        try:
            # -P, so that no file in the table's folder is taken for a module.
            command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({gc.get_threshold()[0]})"]
            return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise RuleError("busy", f"No process could be started for this: {error.strerror}.") from None

    def close(self) -> None:
        while self.idle:
            _end(self.idle.pop())


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    # Leaving the block closes its pipes and waits for it.
    with suppress(OSError), child:
        pass


def serve(collect_every: int) -> None:
    """The child's side. It leaves when its parent closes the pipe."""
    gc.set_threshold(collect_every)
    # Ctrl+C at the bridge's terminal is for the bridge.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    with suppress(EOFError, BrokenPipeError):
        while True:
            sys.stdout.buffer.write(_outcome(pickle.load(sys.stdin.buffer)))
            sys.stdout.buffer.flush()


def _outcome(job: bytes) -> bytes:
    """The job is a pickle within a pickle, so that one which fails half-read leaves nothing in the pipe."""
    try:
        return pickle.dumps(pickle.loads(job)())
    except MemoryError:
        return pickle.dumps(MemoryError())
    except Exception as fault:
        return pickle.dumps(as_error(fault))


_latest: Rules | None = None


@lru_cache(maxsize=2)
def _loaded(*sources: tuple[str, str, str | None]) -> Rules:
    global _latest
    # Rules are full of circles, and the child lasts as long as the bridge.
    gc.collect()
    _latest = load(*(Source(*each) for each in sources), like=_latest)
    return _latest


def _as_text(rules: Rules) -> tuple[Any, ...]:
    """Compiled rules are closures, so they travel as their text."""
    return _loaded, tuple((each.name, each.text, each.pack) for each in rules.sources)


copyreg.pickle(Rules, _as_text)
_children = Children()
atexit.register(_children.close)
runner: Runner = _children


def run(work: Callable[[], T], seconds: float, what: str) -> T:
    return runner.run(work, seconds, what)
