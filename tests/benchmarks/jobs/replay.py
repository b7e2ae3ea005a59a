"""The default grid's recorded fold times, replayed through the real scheduler on more cores than there are.

The bound is the larger of the run's work shared evenly, and the slowest single fold. Many cores do more work than one,
because they start cells that one core would have found needless. Matrices are taken as built.
"""

from contextlib import closing

import numpy as np

from svmcv.engine.plan.choice import choose_cutting
from svmcv.engine.plan.memory import make_plan, solve_seconds
from svmcv.engine.runner import Runner
from svmcv.engine.tasks import Plan
from svmcv.learners.learner import Mode
from svmcv.learners.libsvm.svm import Svm
from svmcv.progress import Progress
from svmcv.settings import EngineName, Machine, Resources
from svmcv.splits.libsvm_folds import replay_folds
from tests.engine.replay import make_task, replay
from tests.samples import read_dataset

from ..bench import Bench
from ..peers import CORES, Work
from ..table import Table
from . import grid

SETS = grid.SETS[1:]
MANY_CORES = (2, 16, 64)
SVMS = [Svm(c=cost, gamma=gamma) for cost, gamma in Work().cells]


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    excesses = []
    for name in sets:
        recorded, load = _record(bench, name)
        typical = solve_seconds(load) / len(SVMS)

        def cost(svm: Svm, fold: int, recorded: dict = recorded) -> tuple[float, int | None]:
            return recorded[svm, fold]

        alone = replay(SVMS, cost, Plan(1, True), choose_cutting(EngineName.AUTO, 1, in_search=True), typical)
        slowest = max(cost(start.task.learner, fold)[0] for start in alone.starts for fold in start.task.folds)
        cells: dict[str, object] = {"one core": alone.now, "slowest fold": slowest}
        for cores in MANY_CORES:
            plan = make_plan(load, Machine(cores, 64 << 30, can_share=True))
            cutting = choose_cutting(EngineName.AUTO, cores, in_search=True)
            pool = replay(SVMS, cost, plan, cutting, typical, _climb_starts())
            work = sum(cost(start.task.learner, fold)[0] for start in pool.starts for fold in start.task.folds)
            excesses.append(pool.now / max(work / cores, slowest))
            cells |= {f"{cores}: work": work, f"{cores}: time": pool.now, f"{cores}: / bound": excesses[-1]}
        table.add(name, cells)
    table.target("within 1.25× of the bound", [excess <= 1.25 for excess in excesses])


def _climb_starts() -> list[int]:
    return [number for number, svm in enumerate(SVMS) if svm.c == 8 and np.log2(svm.gamma) % 4 == 1]


def _record(bench: Bench, name: str) -> tuple[dict, object]:
    """The seconds and the solver's path of each fold of each cell, and the load of them all."""
    data = read_dataset(bench.file(name))
    partition = replay_folds(np.arange(len(data)), data.labels, 5, 1, stratified=True)
    runner, recorded = Runner(data, Resources(), Machine(CORES, 8 << 30, can_share=True), Progress()), {}
    wholes = [make_task(svm, partition)._replace(labels=data.labels) for svm in SVMS]
    tasks = [task._replace(folds=(fold,), mode=Mode.FOLDS) for task in wholes for fold in range(5)]
    with closing(runner.pool):
        for piece, answer in runner.run(runner.line_up(tasks)):
            recorded[piece.task.learner, piece.task.folds[0]] = answer.seconds, answer.path
    return recorded, runner.measure(wholes, choose_cutting(EngineName.AUTO, 2, in_search=True), in_search=True)
