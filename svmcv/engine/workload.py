"""Sizes up a batch of tasks for the plan."""

from collections.abc import Sequence

import numpy as np

from svmcv.dataset.scaling import SCALING_BYTES, Scaling, measure_ranges
from svmcv.dataset.splits import partition
from svmcv.engine.kernels import Features, Kernels
from svmcv.engine.plan import MB, Load
from svmcv.engine.tasks import Mode, Task
from svmcv.native.solver import Solution
from svmcv.settings import Setting

TYPICAL_SUPPORT = 0.35
_LOG_BYTES = 500  # for each pair of classes in each fold
_SPLIT_BYTES = 24  # for each row of each repeat: its place, and its prediction
_PILOT_ROWS = 1000
_RIVAL_BYTES = 150 * MB


class Workload:
    def __init__(self, kernels: Kernels, searching: bool) -> None:
        self._kernels, self._searching = kernels, searching
        self._samples: dict[object, Features] = {None: kernels.unscaled}

    def load(self, tasks: Sequence[Task]) -> Load:
        data, setting = self._kernels.data, tasks[0].setting
        users = [task for task in tasks if task.takes_matrix]
        matrices, scalings = len({t.matrix_key for t in users}), len({t.distance_key for t in users})
        scale = max((task.setting.scale for task in tasks if task.setting.scale), default=None)
        sample = self._sample(scale)
        growth = len(data) / len(sample.data)
        entries = growth * len(sample.data.values)
        classes = self.classes(setting)
        logged = max(len(task.folds) for task in tasks) * classes * (classes - 1) // 2
        # Nodes, the steps of scaling, the solver's arrays and coefficients, and the log.
        task_bytes = (SCALING_BYTES if scale else 18) * entries + (200 + 16 * classes) * len(data) + _LOG_BYTES * logged
        if any(task.setting.rival for task in tasks):
            task_bytes += _RIVAL_BYTES + 100 * entries + 10_000 * len(data) + 240 * classes * len(data.used)
        return Load(
            rows=max(len(task.partition.order) for task in tasks),
            all_rows=len(data),
            tasks=len(tasks),
            trainings=sum(len(task.folds) * (5 if task.estimates else 1) for task in tasks),
            matrices=matrices,
            scalings=scalings,
            reuses_distances=matrices > scalings or (self._searching and setting.uses("gamma") and not scale),
            support=TYPICAL_SUPPORT,
            product_cost=sample.columns.cost,
            own_cost=sample.columns.own_cost,
            data_bytes=data.nbytes + _SPLIT_BYTES * len(data) * len({task.partition.key for task in tasks}),
            task_bytes=int(task_bytes),
            vector_bytes=int(growth * sample.columns.nbytes(sample.data)),
        )

    def classes(self, setting: Setting) -> int:
        """As LIBSVM counts them."""
        return len(self._kernels.data.classes) if setting.svm_type.classifies else 2

    def _sample(self, scale: tuple[float, float] | None) -> Features:
        """Rows as dense as those that the tasks will see."""
        if scale and scale not in self._samples:
            data = self._kernels.data
            rows = data.take(np.arange(0, len(data), 1 + len(data) // 500))
            self._samples[scale] = Features(Scaling(measure_ranges(data), scale).apply(rows))
        return self._samples[scale]


def pilot_task(task: Task) -> Task:
    """Whether a matrix pays depends on how much of it the solver reads. A training on a sample shows that."""
    order = task.partition.order
    sample = partition(order[:: max(8, len(order) // _PILOT_ROWS)], [0], 1)
    return Task(task.setting._replace(probability=False), sample, range(1), Mode.FIT, time_limit=1)


def measured_support(pilot: Task, solution: Solution) -> float:
    # Each coefficient stands for a column as long as its pair of classes.
    columns = int(np.count_nonzero(solution.coefficients)) * 2 / (len(solution.coefficients) + 1)
    return columns / len(pilot.partition.order)
