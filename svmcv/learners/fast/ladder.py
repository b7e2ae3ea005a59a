"""A ladder: the same kernel and folds, solved for one C after another. The kernel and the solutions are kept."""

from collections.abc import Sequence

from svmcv.kernels.products import map_threads, strips
from svmcv.learners.fast.folds import Classes, Fold, SolvedFold, SortedRows
from svmcv.learners.fast.kernel import ComputedKernel
from svmcv.learners.fast.pair import Pair
from svmcv.learners.fast.results import model_of, predictions_of
from svmcv.learners.fast.store import Geometry, KernelStore
from svmcv.learners.learner import Answer, Mode, Predictions, TrainedSvm, Verdict

_FOLDS_AT_A_TIME, _FOLD_BYTES_AT_A_TIME = 32, 64 << 20
_NEARLY_ALL = 0.75  # of the rows; folds that train on so many can start from the solution on all rows
_DUAL_BYTES, _SOLVED_BYTES = 32, 16  # for each row in each of its pairs
_MANY_PAIRS = 400


class LadderSolver:
    """Solves all pairs of classes in all folds, and decides what to keep for the next C. `rungs` counts the Cs."""

    def __init__(self, rows: SortedRows, geometry: Geometry, rungs: int) -> None:
        svm, job, partition = rows.svm, rows.job, rows.job.partition
        assert svm.kernel_function
        self.last_cost = 0.0
        self._rows = rows
        self._threads = job.threads
        self._numbers = [fold for fold in job.folds if job.mode is Mode.FIT or len(partition.test(fold))]
        folds, entries, room = len(self._numbers), len(rows.classes) * len(rows), int(job.cache_mb * 2**20)
        self._at_a_time = min(_FOLDS_AT_A_TIME, 1 + _FOLD_BYTES_AT_A_TIME // (_SOLVED_BYTES * entries))

        # A fold's own solution at a smaller C is the better start, unless there are too many folds to remember.
        are_alike = folds > 2 and partition.train_sizes[self._numbers].min() > _NEARLY_ALL * len(rows)
        self._starts_from_all_rows = are_alike and (rungs == 1 or folds > _FOLDS_AT_A_TIME)
        remembered = 1 if self._starts_from_all_rows else folds
        self._remembers = rungs > 1 and remembered * entries * _DUAL_BYTES < room / 4

        is_reused = rungs > 1 or folds > self._at_a_time or len(rows.pairs) > _MANY_PAIRS
        self._store = KernelStore(
            svm.kernel_function, geometry, rows.bounds, room * 3 // 4, self._threads, is_reused=is_reused
        )
        self._pairs: dict[Classes, Pair] = {}
        self._folds: dict[int, Fold] = {}
        self._final: Answer | None = None  # once no coefficient meets its bound, a larger C changes nothing

    def solve(self, cost: float) -> Answer:
        """The predictions at this C, which is no smaller than the last."""
        self.last_cost = cost
        if self._final:
            return self._final
        rows, predictions, fits = self._rows, list[Predictions](), list[TrainedSvm]()
        is_capped, may_change = False, rows.svm.probability
        for some in strips(len(self._numbers), self._at_a_time):
            self._folds = {number: self._folds.get(number) or Fold(rows, number) for number in self._numbers[some]}
            solved = [SolvedFold(rows, fold) for fold in self._folds.values()]
            is_capped |= self._solve_pairs(cost, solved)
            may_change = may_change or any(each.meets_a_bound(cost) for each in solved)
            predictions += map_threads(lambda each: predictions_of(each, rows, self._store), solved, self._threads)
            if rows.job.mode is Mode.FIT:
                fits += (model_of(each, rows, self._store) for each in solved)
        answer = Answer(Verdict(capped=is_capped), Predictions.join(predictions), tuple(fits))
        self._final = None if may_change or is_capped else answer
        return answer

    def _solve_pairs(self, cost: float, folds: Sequence[SolvedFold]) -> bool:
        """Solve every pair in these folds, and say whether any has reached the limit on steps.

        The threads go to the outermost level that has work for them: pairs, or else folds, or else tiles of the kernel.
        """
        at_once = max(min(self._threads, len(self._rows.pairs), self._store.most_at_once), 1)
        threads = self._threads // at_once
        return any(
            map_threads(lambda classes: self._solve_pair(classes, cost, folds, threads), self._rows.pairs, at_once)
        )

    def _solve_pair(self, classes: Classes, cost: float, folds: Sequence[SolvedFold], threads: int) -> bool:
        pair = self._pairs.get(classes) or Pair(self._rows, classes, remembers=self._remembers)
        if self._remembers:
            self._pairs[classes] = pair
        kernel, start, pair.capped = self._store.of_classes(classes, threads), None, False
        if self._starts_from_all_rows:
            start = pair.solve_on_all_rows(kernel, cost, [each.fold for each in folds])
        at_once = min(threads, len(folds), self._store.most_at_once)
        if isinstance(kernel, ComputedKernel):
            kernel = self._store.of_classes(classes, threads // at_once)
        elif not kernel.is_full:
            at_once = 1  # it must be filled in one order, or its rounding would depend on the threads
        map_threads(lambda solved: pair.solve_fold(kernel, cost, solved, start), folds, at_once)
        return pair.capped
