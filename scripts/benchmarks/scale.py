"""How cost grows with rules, entities and journal, and how soon a runaway rule is refused."""

import gc
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from rulebridge.bridge.cli import COLLECT_EVERY
from rulebridge.bridge.host import scratch_table
from rulebridge.bridge.packs import finding
from rulebridge.bridge.table.table import Table
from rulebridge.dsl import limits
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load

MEMORY_CAP = 300 * 2**20
# "About ten times", with room for noise.
GROWTH = 12
GAME = "game tiny\nspans turn, round\nkind feat\nstat STR = 1\nresource HP max STR\nroll luck check = 1d6\nevent hit\n"
_FOREVER = "action go: for a from 1 to 9999: for b from 1 to 9999:"
_LONG_LIST = "action go:\n let c = [1]\n for a from 1 to 13: set c to [c, c]\n"
RUNAWAYS = [
    "#" * (limits.FILE_BYTES + 1),
    "value V = " + "(" * 900 + "1" + "+1)" * 900,
    "action go: let c = 5000000d6",
    "action go: let c = 9 ** 9 ** 9",
    "action go: let c = 1000d1000000rr<1000000",
    "action go: do go",
    f"{_FOREVER} let c = 1",
    f"{_FOREVER} roll luck",
    f'{_FOREVER} create npc "{{a}} {{b}}"',
    f"status S: +1 to max HP\n{_FOREVER}\n apply S\n remove S",
    f"{_FOREVER}\n +1 to STR\n let c = STR",
    f'{_LONG_LIST} say "{{each(c, c)}}"',
    "value V0 = 1\n" + "".join(f"value V{n + 1} = V{n} + V{n}\n" for n in range(35)) + "action go: let c = V35",
]


def measure() -> Iterator[tuple[str, float, float, str, float]]:
    gc.set_threshold(COLLECT_EVERY)
    game = load(*finding.complete([]))

    def rules(count: int) -> object:
        return load(GAME + "".join(f"feat F{n}: +{n} to luck when STR > 1\n" for n in range(count)))

    def entities(count: int) -> object:
        table = scratch_table(game)
        made = ["new npc Wolf HP=8 Defense=9 Special_Defense=9 Speed=9 Attack=9", f"copy Wolf count={count - 1}"]
        _play(table, [*made, "start encounter", "next", "damage 1 at Wolf", "end episode"])
        return table

    def entries(count: int) -> object:
        table = scratch_table(game)
        _play(
            table,
            ["new Birch", *(f"roll 1d6 + {n}" if n % 2 else "damage 0 at Birch" for n in range(count)), "undo", "log"],
        )
        return table

    for what, work, count in (("rules", rules, 1_000), ("entities", entities, 300), ("entries", entries, 1_000)):
        name, fewer = f"{10 * count:,} {what}", f"{count:,} {what}"
        yield f"{name} (ms)", *_milliseconds(work, count), fewer, GROWTH
        yield f"{name} (peak MB)", _megabytes(work, 10 * count), _megabytes(work, count), fewer, GROWTH
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        slowest = child.submit(slowest_refusal).result()
    yield f"The slowest of {len(RUNAWAYS)} refusals, in {MEMORY_CAP >> 20} MB (s)", slowest, 1, "the budget", 1


def slowest_refusal() -> float:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    load(GAME)
    slowest = 0.0
    for text in RUNAWAYS:
        start = time.perf_counter()
        try:
            table = scratch_table(load(GAME, text))
            _play(table, ["new Ann"])
            code = table.play("go").get("error", {}).get("code")
        except RuleError as error:
            code = error.code
        if code not in ("limit", "cycle"):
            raise RuntimeError(f"No limit refused {text[:60]!r}: {code}")
        slowest = max(slowest, time.perf_counter() - start)
    return slowest


def _play(table: Table, commands: list[str]) -> None:
    for text in commands:
        if not (result := table.play(text))["ok"]:
            raise RuntimeError(result["text"])


def _milliseconds(work: Callable[[int], object], count: int) -> tuple[float, float]:
    """One large run against ten small ones, so that both are as long and meet as much noise."""
    large: list[float] = []
    small: list[float] = []
    for _ in range(3):
        for times, sizes in ((large, [10 * count]), (small, [count] * 10)):
            gc.collect()
            start = time.perf_counter()
            for size in sizes:
                work(size)
            times.append((time.perf_counter() - start) * 1e3 / len(sizes))
    return min(large), min(small)


def _megabytes(work: Callable[[int], object], count: int) -> float:
    gc.collect()
    tracemalloc.start()
    try:
        work(count)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()
