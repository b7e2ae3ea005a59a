"""The fast solver as a worker sees it. It keeps from one job whatever the next may need."""

from svmcv.learners.fast.folds import SortedRows
from svmcv.learners.fast.ladder import LadderSolver
from svmcv.learners.fast.store import Geometry
from svmcv.learners.fast.working_set import BeyondPrecision
from svmcv.learners.learner import Answer, Ladder, TrainingJob
from svmcv.learners.libsvm.library import keep_freed_memory
from svmcv.learners.libsvm.svm import Svm

_BLOCK_BYTES = 32 << 20  # of the kernel values of a large block, which are allocated again and again


class FastSolver:
    def __init__(self) -> None:
        self._geometry: tuple[object, Geometry] | None = None
        self._ladder: tuple[Ladder, LadderSolver] | None = None

    def solve(self, svm: Svm, job: TrainingJob, ladder: Ladder) -> Answer | None:
        """Train and predict, or give None if the job needs more precision, and so LIBSVM."""
        try:
            # The rung of a worker that died is run again later, perhaps after higher ones.
            if not (self._ladder and self._ladder[0] == ladder and self._ladder[1].last_cost <= svm.c):
                self._ladder = None  # before its successor takes memory
                keep_freed_memory(_BLOCK_BYTES)
                rows = SortedRows(svm, job)
                self._ladder = ladder, LadderSolver(rows, self._geometry_of(rows), ladder.rungs)
            return self._ladder[1].solve(svm.c)
        except BeyondPrecision:
            self._ladder = None
            return None

    def _geometry_of(self, rows: SortedRows) -> Geometry:
        features = rows.job.features()
        key = features, rows.numbers.tobytes(), rows.svm.kernel
        if not (self._geometry and self._geometry[0] == key):
            self._geometry = None
            self._geometry = key, Geometry(features.data, rows.numbers, rows.svm.kernel)
        return self._geometry[1]
