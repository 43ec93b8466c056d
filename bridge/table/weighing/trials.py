"""Answers many odds questions, each after its own commands, on as many cores as there are."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue
from typing import Any, NamedTuple

from rulebridge.bridge.table.scratch import state_of
from rulebridge.bridge.table.weighing.answers import weigh
from rulebridge.bridge.table.weighing.child import Child
from rulebridge.bridge.table.weighing.exploring import Effort
from rulebridge.bridge.table.weighing.jobs import Job
from rulebridge.bridge.table.weighing.stage import Stage
from rulebridge.dsl.errors import RuleError

Answer = dict[str, Any] | RuleError
_MOST_CHILDREN = 8
_SECONDS_EACH = 600
# A process takes about as long to start as a few slow questions take to answer.
_WORTH_A_CHILD = 6


class Trial(NamedTuple):
    setup: tuple[str, ...]
    question: str


def answer(stage: Stage, trial: Trial) -> Answer:
    try:
        with stage.trying():
            for command in trial.setup:
                stage.set_up(command)
            return weigh(stage, trial.question, Effort())
    except RuleError as error:
        return error


def answer_all(
    stage: Stage, quick: Sequence[Trial], slow: Sequence[Trial], progress: Callable[[str, float], None]
) -> dict[Trial, Answer]:
    found: dict[Trial, Answer] = {}
    for trial in quick:
        progress("Rolls", len(found) / len(quick))
        found[trial] = answer(stage, trial)
    count = min(os.cpu_count() or 1, _MOST_CHILDREN, len(slow) // _WORTH_A_CHILD)
    sources, state = [each for pack in stage.rules.packs for each in pack.sources], state_of(stage.table)
    idle = SimpleQueue[Child]()

    def ask(trial: Trial) -> Answer:
        child = idle.get()
        try:
            return child.ask(Job(sources, state, None, trial.question, trial.setup))
        except RuleError as error:
            return error
        finally:
            idle.put(child)

    with ExitStack() as stack:
        answers = (answer(stage, each) for each in slow)
        if count > 1:
            for _ in range(count):
                idle.put(child := Child(_SECONDS_EACH))
                stack.callback(child.stop)
            pool = ThreadPoolExecutor(count)
            stack.callback(pool.shutdown, cancel_futures=True)
            answers = (each for each in pool.map(ask, slow))
        for at, trial in enumerate(slow):
            progress("Actions", at / len(slow))
            found[trial] = next(answers)
    return found
