"""A progress bar for slow work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# Work that is done sooner shows no bar.
_PATIENCE_SECONDS = 0.3


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Gives a function that takes what is being done, and what part of it is. The bar shows only at a terminal."""
    due, wanted = time.monotonic() + _PATIENCE_SECONDS, sys.stderr.isatty()
    bar: Any = None

    def report(label: str, part: float) -> None:
        nonlocal bar
        if not wanted or time.monotonic() < due:
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            bar.add_task(label, total=1)
        bar.update(bar.task_ids[0], description=label, completed=min(part, 0.99))

    with ExitStack() as stack:
        yield report
