"""Spreads a plan's matches over processes. Which process plays a match never changes it."""

import multiprocessing
import signal
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache, partial

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.errors import UserError
from hordehost_server.process.children import end_with_parent
from hordehost_tools.balance.observer import Outcome, play
from hordehost_tools.balance.plan import MatchGroup, StudyPlan, Tuning


def outcomes(
    plan: StudyPlan, scenarios: Sequence[CompiledScenario], workers: int
) -> Generator[Outcome, None, None]:
    """In the plan's order. Closing the iterator ends the workers."""
    matches = list(plan.matches())
    if (workers := min(workers, len(matches))) == 1:
        yield from (_play(plan, scenarios[group.tuning], seed, group) for seed, group in matches)
        return
    work = partial(_play_in_worker, plan, tuple(compiled.hash for compiled in scenarios))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    others = set(multiprocessing.active_children())
    try:
        # Workers inherit this, so that a Ctrl-C during their imports prints no traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            results = [pool.submit(work, match) for match in matches[:workers]]
        finally:
            signal.signal(signal.SIGINT, handler)
        results += [pool.submit(work, match) for match in matches[workers:]]
        yield from (result.result() for result in results)
    except BrokenExecutor:
        raise UserError("a worker died, perhaps for want of memory; try fewer --workers") from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # It stays in the group, so Ctrl-Z stops it too.
    end_with_parent()


def _play_in_worker(
    plan: StudyPlan, hashes: Sequence[str], match: tuple[int, MatchGroup]
) -> Outcome:
    seed, group = match
    return _play(plan, _compiled(plan.tunings[group.tuning], hashes[group.tuning]), seed, group)


@cache
def _compiled(tuning: Tuning, expected_hash: str) -> CompiledScenario:
    if (compiled := tuning.load()).hash != expected_hash:
        raise UserError(f"{tuning.source} changed while the run was starting; run it again")
    return compiled


def _play(plan: StudyPlan, compiled: CompiledScenario, seed: int, group: MatchGroup) -> Outcome:
    try:
        return play(compiled, group, seed, plan.seconds, plan.options)
    except Exception as error:
        how = f"--seed {seed} --players {group.players} --skill {group.skill}"
        how += "".join(f" --option {name}={value}" for name, value in plan.options.items())
        hint = f"in {plan.tunings[group.tuning].label}, which `sim` repeats with {how}"
        if isinstance(error, UserError):
            raise UserError(f"{error}\n{hint}") from None
        error.add_note(hint)
        raise
