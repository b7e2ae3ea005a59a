"""Whether a matrix pays depends on how much of it the solver reads. A training on a sample, the pilot, shows that."""

import numpy as np

from svmcv.data.partition import Partition
from svmcv.engine.plan.memory import Load, build_seconds, make_plan
from svmcv.engine.tasks import Task
from svmcv.kernels.cache import RowOrder
from svmcv.learners.learner import Mode, Solution
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Machine

_PILOT_ROWS = 1000
_PILOT_SECONDS = 1.0
_WORTH_SECONDS = 0.3


def needs_pilot(load: Load, machine: Machine) -> bool:
    """Whether a matrix is expensive to build, and the choice of one hangs on the share of support vectors."""
    sparse, full = (make_plan(load._replace(support=share), machine) for share in (0.01, 1.0))
    return build_seconds(load) > _WORTH_SECONDS and sparse.precompute != full.precompute


def pilot_task(task: Task) -> Task:
    order = task.partition.order
    sample = Partition.untested(order[:: max(8, len(order) // _PILOT_ROWS)], 1)
    learner = task.learner._replace(probability=False) if isinstance(task.learner, Svm) else task.learner
    layout = RowOrder(sample.key, sample.order, learner.classifies)
    return Task(
        learner,
        task.recipe,
        sample,
        range(1),
        layout,
        task.labels,
        Mode.FIT,
        time_limit=_PILOT_SECONDS,
        subset=task.subset,
    )


def measured_support(pilot: Task, solution: Solution) -> float:
    """The share of the matrix that the pilot read. Each coefficient stands for a column as long as its two classes."""
    columns = int(np.count_nonzero(solution.coefficients)) * 2 / (len(solution.coefficients) + 1)
    return columns / len(pilot.partition.order)
