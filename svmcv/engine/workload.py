"""Sizes up a batch of tasks for the plan."""

from collections.abc import Sequence

import numpy as np

from svmcv.dataset.scaling import Scaling, measure_ranges
from svmcv.engine.kernels import Features, Kernels
from svmcv.engine.plan import MB, Load
from svmcv.engine.tasks import Mode, Task
from svmcv.settings import Setting

TYPICAL_SUPPORT = 0.35
_LOG_BYTES = 500  # for each pair of classes in each fold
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
        task_bytes = (100 if scale else 18) * entries + (200 + 16 * classes) * len(data) + _LOG_BYTES * logged
        if any(task.setting.rival for task in tasks):
            task_bytes += _RIVAL_BYTES + 100 * entries + 10_000 * len(data)
        return Load(
            rows=max(len(task.partition.order) for task in tasks),
            all_rows=len(data),
            tasks=len(tasks),
            trainings=sum(_trainings(task) for task in tasks),
            matrices=matrices,
            scalings=scalings,
            reuses_distances=matrices > scalings or (self._searching and setting.uses("gamma") and not scale),
            support=TYPICAL_SUPPORT,
            product_cost=sample.columns.cost,
            own_cost=sample.columns.own_cost,
            data_bytes=data.nbytes,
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


def _trainings(task: Task) -> int:
    estimates = task.setting.probability and (task.mode is Mode.FIT or task.setting.svm_type.classifies)
    return len(task.folds) * (5 if estimates else 1)
