"""One lesson under --fast: every pair of classes in every fold, and from them the predictions and LIBSVM's model.

A worker is given the rungs of a ladder one after another: the same kernel and folds, with a rising C. It keeps the
kernel and the solutions from one rung to the next.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, repeat

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.kernels.features import Features
from svmcv.kernels.products import map_threads, strips
from svmcv.learners.fast import probabilities
from svmcv.learners.fast.dual import Dual
from svmcv.learners.fast.kernel import ComputedKernel, StoredKernel
from svmcv.learners.fast.pair import Pair
from svmcv.learners.fast.store import Geometry, KernelStore
from svmcv.learners.fast.working_set import BeyondPrecision
from svmcv.learners.learner import Answer, Fit, Lesson, Mode, Predictions, Solution, Verdict
from svmcv.learners.libsvm.assembly import assemble, class_order
from svmcv.learners.libsvm.library import keep_freed_memory
from svmcv.learners.libsvm.rand import draws_before, seed_rand, skip_rand
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.libsvm.voter import Voter
from svmcv.learners.weights import class_weights
from svmcv.settings import Kernel as KernelKind

_FOLDS_AT_A_TIME, _FOLD_BYTES_AT_A_TIME = 32, 64 << 20
_NEARLY_ALL = 0.75  # of the rows; folds that train on so many can start from the solution on all rows
_BLOCK_BYTES = 32 << 20
_DUAL_BYTES = 32  # for each row
_MANY_PAIRS = 400
_ALL_ROWS = "all rows"

Classes = tuple[int, ...]  # two, by their ascending ranks; a regression has only the class 0


class FastSolver:
    """A worker's. It keeps what the next lesson may need."""

    def __init__(self) -> None:
        self._geometry: tuple[object, Geometry] | None = None
        self._ladder: _Ladder | None = None

    def solve(self, svm: Svm, lesson: Lesson) -> Answer | None:
        """None if the lesson needs more precision, and so LIBSVM."""
        try:
            if not (self._ladder and self._ladder.lesson.ladder == lesson.ladder):
                self._ladder = None  # before its successor takes memory
                keep_freed_memory(_BLOCK_BYTES)
                self._ladder = _Ladder(svm, lesson, self._geometry_of)
            return self._ladder.solve(svm.c)
        except BeyondPrecision:
            self._ladder = None
            return None

    def _geometry_of(self, features: Features, rows: Ints, kind: KernelKind) -> Geometry:
        key = features, rows.tobytes(), kind
        if not (self._geometry and self._geometry[0] == key):
            self._geometry = None
            self._geometry = key, Geometry(features.data, rows, kind)
        return self._geometry[1]


class _Fold:
    """What stays the same about one fold from rung to rung. Rows go by their places, sorted by class."""

    def __init__(self, ladder: "_Ladder", number: int) -> None:
        svm, partition = ladder.svm, ladder.lesson.partition
        self.number = number
        self.train, self.test = ladder.place_of[partition.train(number)], ladder.place_of[partition.test(number)]
        self.weights = np.zeros(len(ladder.ranks))  # of C
        self.weights[self.train] = 1
        self.order = class_order(ladder.ranks[self.train], ladder.classes)
        self.has_class = np.isin(np.arange(len(ladder.classes)), self.order)
        if svm.weights or svm.balanced:
            factors = class_weights(svm.weights, svm.balanced, ladder.labels[self.train])
            self.weights *= np.array([factors.get(int(label), 0) for label in ladder.classes])[ladder.ranks]
        self.inner_tests = dict(self._inner_tests(ladder)) if svm.estimates(ladder.lesson.mode) else {}

    def _inner_tests(self, ladder: "_Ladder") -> Iterator[tuple[Classes, list[Ints]]]:
        """For -b 1, each pair's inner folds, drawn from rand() just as LIBSVM would draw them."""
        seed_rand(ladder.lesson.partition.seed)
        skip_rand(ladder.draws[self.number] if len(self.test) else 0)
        members = {rank: self.train[ladder.ranks[self.train] == rank] for rank in self.order.tolist()}
        for classes in combinations(members, 2 if ladder.svm.classifies else 1):
            yield tuple(sorted(classes)), probabilities.inner_folds(np.concatenate([members[rank] for rank in classes]))


class _Solved:
    """One fold's pairs at one C. Entry [other, row] of a table is about the row's own class against the other."""

    def __init__(self, classes: int, rows: int) -> None:
        self.coefficients, self.decisions = np.zeros((2, classes, rows))
        self.biases, self.sigmoids = np.zeros((classes, classes)), np.zeros((classes, classes, 2))


def _meets_a_bound(fold: _Fold, solved: _Solved, cost: float) -> bool:
    return bool((np.abs(solved.coefficients).max(axis=0) > 0.999 * cost * fold.weights).any())


class _Ladder:
    def __init__(self, svm: Svm, lesson: Lesson, geometry_of: Callable[[Features, Ints, KernelKind], Geometry]) -> None:
        assert svm.kernel_function and lesson.ladder
        self.svm, self.lesson = svm, lesson
        partition, rows = lesson.partition, np.sort(lesson.partition.order)
        self.classes, ranks = np.unique(lesson.labels[rows] * svm.classifies, return_inverse=True)
        self._rows, self.ranks = rows[np.argsort(ranks, kind="stable")], np.sort(ranks)
        self.labels = lesson.labels[self._rows]
        self.place_of = np.zeros(len(lesson.labels), np.int64)
        self.place_of[self._rows] = np.arange(len(rows))
        self._bounds = np.searchsorted(self.ranks, np.arange(len(self.classes) + 1))
        self._pairs = list(combinations(range(len(self.classes)), 2 if svm.classifies else 1))
        self._numbers = [fold for fold in lesson.folds if lesson.mode is Mode.FIT or len(partition.test(fold))]
        # A fold's own solution at a smaller C is the better start, unless there are too many folds to remember.
        folds_are_alike = len(self._numbers) > 2 and partition.train_sizes[self._numbers].min() > _NEARLY_ALL * len(
            rows
        )
        self._from_all = folds_are_alike and (lesson.ladder.rungs == 1 or len(self._numbers) > _FOLDS_AT_A_TIME)

        room = int(lesson.cache_mb * 2**20)
        trainings = 1 if self._from_all else len(self._numbers) * (1 + probabilities.INNER_FOLDS * svm.probability)
        self._remembers = lesson.ladder.rungs > 1 and trainings * len(self.classes) * len(rows) * _DUAL_BYTES < room / 4
        self._at_a_time = min(_FOLDS_AT_A_TIME, 1 + _FOLD_BYTES_AT_A_TIME // (16 * len(self.classes) * len(rows)))
        is_reused = lesson.ladder.rungs > 1 or len(self._numbers) > self._at_a_time or len(self._pairs) > _MANY_PAIRS
        geometry = geometry_of(lesson.features(), self._rows, svm.kernel)
        self._store = KernelStore(
            svm.kernel_function, geometry, self._bounds, room * 3 // 4, lesson.threads, is_reused=is_reused
        )
        self._known_pairs: dict[Classes, Pair] = {}
        self._known_folds: dict[int, _Fold] = {}
        self._capped = False
        self._final: Answer | None = None  # once no coefficient meets its bound, a larger C changes nothing

    @cached_property
    def draws(self) -> list[int]:
        return draws_before(self.lesson.partition, self.lesson.labels)

    def solve(self, cost: float) -> Answer:
        if self._final:
            return self._final
        is_bounded = self.svm.probability
        predictions, fits, self._capped = list[Predictions](), list[Fit](), False
        for some in strips(len(self._numbers), self._at_a_time):
            folds = [self._known_folds.get(number) or _Fold(self, number) for number in self._numbers[some]]
            if len(self._numbers) <= self._at_a_time:
                self._known_folds = {fold.number: fold for fold in folds}
            solved = self._solve_pairs(cost, folds)
            predictions += map_threads(
                lambda pair: self._predict(*pair), zip(folds, solved, strict=True), self.lesson.threads
            )
            is_bounded = is_bounded or any(map(_meets_a_bound, folds, solved, repeat(cost)))
            if self.lesson.mode is Mode.FIT:
                fits += map(self._model, folds, solved)
        answer = Answer(Verdict(capped=self._capped), Predictions.join(predictions), tuple(fits))
        self._final = None if is_bounded or self._capped else answer
        return answer

    def _solve_pairs(self, cost: float, folds: Sequence[_Fold]) -> list[_Solved]:
        """The threads take a pair each or, if there is only one, share that."""
        solved = [_Solved(max(len(self.classes), 1), len(self._rows)) for _ in folds]
        threads = self.lesson.threads
        at_once = min(threads, len(self._pairs), self._store.most_at_once) or 1
        map_threads(
            lambda classes: self._solve_pair(classes, cost, folds, solved, threads // at_once), self._pairs, at_once
        )
        return solved

    def _solve_pair(
        self, classes: Classes, cost: float, folds: Sequence[_Fold], into: Sequence[_Solved], threads: int
    ) -> None:
        svm, one, other = self.svm, classes[0], classes[-1]
        spans = [slice(self._bounds[each], self._bounds[each + 1]) for each in classes]
        places = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        if not (pair := self._known_pairs.get(classes)):
            targets = np.where(self.ranks[places] == one, 1.0, -1.0) if svm.classifies else self.labels
            pair = Pair(targets, None if svm.classifies else svm.p, svm.tolerance, remembers=self._remembers)
            if self._remembers:
                self._known_pairs[classes] = pair
        kernel = self._store.of_classes(classes, threads)

        def solve(name: Hashable, weights: Callable[[], Floats], similar: Dual | None) -> Dual:
            return pair.solve(kernel, name, cost, weights, similar, lambda gap: self._report(classes, name, gap))

        def solve_fold(fold: _Fold, solved: _Solved) -> None:
            if not (fold.has_class[one] and fold.has_class[other]):
                return
            dual = solve(fold.number, lambda: fold.weights[places], on_all)
            decisions, size = dual.decisions(slice(None)), spans[0].stop - spans[0].start
            solved.coefficients[other, spans[0]], solved.decisions[other, spans[0]] = (
                dual.coefficients[:size],
                decisions[:size],
            )
            solved.biases[one, other] = dual.bias
            if svm.classifies:
                solved.coefficients[one, spans[1]], solved.decisions[one, spans[1]] = (
                    -dual.coefficients[size:],
                    -decisions[size:],
                )
                solved.biases[other, one] = -dual.bias
            if not fold.inner_tests:
                return
            held_out = np.zeros(len(places))
            for number, test in enumerate(fold.inner_tests[classes]):
                weights, test = fold.weights[places], np.searchsorted(places, test)
                weights[test] = 0
                if svm.classifies and len(sides := np.unique(pair.targets[weights > 0])) < 2:
                    held_out[test] = sides.sum()  # as in LIBSVM
                else:
                    held_out[test] = solve((fold.number, number), weights.copy, dual).decisions(test)
            trains = fold.weights[places] > 0
            if svm.classifies:
                a, b = probabilities.fit_sigmoid(held_out[trains], pair.targets[trains] > 0)
                solved.sigmoids[one, other], solved.sigmoids[other, one] = (a, b), (a, -b)
            else:
                solved.sigmoids[0, 0] = probabilities.laplace_scale((held_out - pair.targets)[trains])

        on_all = (
            solve(_ALL_ROWS, lambda: np.max([fold.weights[places] for fold in folds], axis=0), None)
            if self._from_all
            else None
        )
        # A matrix that fills as it is used must be filled in one order, or its rounding would depend on the threads.
        at_once = (
            1
            if isinstance(kernel, StoredKernel) and not kernel.is_full
            else min(threads, len(folds), self._store.most_at_once)
        )
        if isinstance(kernel, ComputedKernel):
            kernel = self._store.of_classes(classes, threads // at_once)
        map_threads(lambda each: solve_fold(*each), zip(folds, into, strict=True), at_once)
        self._capped |= pair.capped

    def _report(self, classes: Classes, name: Hashable, gap: float) -> None:
        def words() -> str:
            pair = [f"pair {self._pairs.index(classes) + 1:,} of {len(self._pairs):,}"] if len(self._pairs) > 1 else []
            fold = [f"fold {name + 1}"] if isinstance(name, int) and len(self._numbers) > 1 else []
            return ", ".join([*pair, *fold, f"gap {gap:.2g} (it ends at {self.svm.tolerance:g})"])

        self.lesson.report(words)

    def _predict(self, fold: _Fold, solved: _Solved) -> Predictions:
        """A row whose class has won against every other is decided. The others need the pairs that they are not in."""
        test, ranks, details = fold.test, self.ranks[fold.test], self.lesson.details
        if not self.svm.classifies:
            return Predictions.of(solved.decisions[0, test])
        is_open = np.count_nonzero(solved.decisions[:, test] > 0, axis=0) < max(len(fold.order) - 1, 1)
        is_open |= bool(details) or self.svm.probability
        labels = self.labels[test]
        if not is_open.any():
            return Predictions.of(labels)
        solution, support = self._assembled(fold, solved)
        voter = Voter(
            self.svm,
            solution,
            probability=self.svm.probability and len(fold.order) > 1,
            all_pairs=details.needs_all_pairs,
        )
        if len(self.classes) == 2 == len(fold.order):
            values = solved.decisions[1 - ranks, test] * np.where(ranks == fold.order[0], 1, -1)
            return details.taken_from(voter.from_decisions(values[:, None]), solution.labels)
        parts = (test[is_open][strip] for strip in strips(int(is_open.sum()), voter.strip_rows))
        found = Predictions.join(
            [
                details.taken_from(voter.from_kernel(self._store.values(part, support)), solution.labels)
                for part in parts
            ]
        )
        labels[is_open] = found.labels
        return found._replace(labels=labels) if details else Predictions.of(labels)

    def _assembled(self, fold: _Fold, solved: _Solved) -> Fit:
        """The fold's model, with places for its support vectors."""
        if self.svm.classifies:
            sigmoids = solved.sigmoids if fold.inner_tests else None
            return assemble(
                self.classes, fold.order, fold.train, self.ranks, solved.coefficients, -solved.biases, sigmoids
            )
        support, nothing = fold.train[solved.coefficients[0, fold.train] != 0], np.zeros(0, np.intc)
        scale = solved.sigmoids[0, 0, : bool(fold.inner_tests)]
        return Fit(
            Solution(solved.coefficients[:, support], -solved.biases[0], nothing, nothing, scale, *np.zeros((2, 0))),
            support,
        )

    def _model(self, fold: _Fold, solved: _Solved) -> Fit:
        if self.svm.kernel is KernelKind.LINEAR:  # it was solved around the rows' centre
            moved = np.add.reduceat(
                solved.coefficients * self._store.points.along_centre(self._rows), self._bounds[:-1], axis=1
            )
            solved.biases -= moved.T - moved if self.svm.classifies else moved
        solution, support = self._assembled(fold, solved)
        return Fit(solution, self._rows[support])
