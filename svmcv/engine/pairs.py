"""Many classes in little memory: LIBSVM solves each pair of classes on that pair's own matrix.

It solves the pairs one by one anyway. Given each pair's rows in its own order, it takes the very same steps, so the
models and the predictions are its own. With ten equal classes, a pair's matrix is 1/25 of the whole.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.engine.outcome import Totals
from svmcv.engine.runner import Runner
from svmcv.engine.tasks import Task
from svmcv.learners.learner import Answer, Details, Mode, Predictions, TrainedSvm
from svmcv.learners.libsvm.assembly import assemble, class_order
from svmcv.learners.libsvm.predict import BlockPredictor
from svmcv.learners.libsvm.rand import draws_before
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.weights import class_weights

_PARTS_AT_A_TIME = 4000
Pair = tuple[int, int]  # of classes, by their ascending ranks


def solve_in_pairs(tasks: Sequence[Task], runner: Runner) -> Iterator[Answer]:
    """The tasks have one kernel, so each pair's matrix serves all of them. Their answers come in their order."""
    classes = np.array(list(runner.kernels.data.classes))
    assemblies = [_Assembly(task, classes) for task in tasks]
    parts: list[tuple[_Assembly, Pair, Task]] = []
    pairs = list(combinations(range(len(classes)), 2))
    for pair in pairs:
        shared: dict[object, Task] = {}
        parts += [(assembly, pair, part) for assembly in assemblies for part in assembly.parts(pair, shared)]
        if parts and (len(parts) >= _PARTS_AT_A_TIME or pair == pairs[-1]):
            _solve(parts, runner, len(pairs))
            parts = []
    runner.pool.rest()  # the predictions need the memory
    for assembly in assemblies:
        yield assembly.answer(runner)


def _solve(parts: Sequence[tuple["_Assembly", Pair, Task]], runner: Runner, pairs: int) -> None:
    queue = runner.line_up([part for _, _, part in parts])
    for piece, answer in runner.run(queue):
        assembly, pair, _ = parts[piece.number]
        runner.progress.step = f"classes {pair[0] + 1} and {pair[1] + 1}, of {pairs:,} pairs"
        assembly.add(pair, piece.task, answer)
        if not assembly.totals.verdict.ok:
            queue.drop(number for number, part in enumerate(parts) if part[0] is assembly)


class _Assembly:
    """One task, and the solutions of its pairs as they come."""

    def __init__(self, task: Task, classes: Floats) -> None:
        self.totals = Totals(task.time_limit)
        self._task = task
        self._labels = labels = task.labels
        self._classes = classes
        assert isinstance(task.learner, Svm)
        partition, self._svm = task.partition, task.learner
        # The parts see ranks for labels, since on two classes LIBSVM would put +1 before -1.
        self._ranks = np.searchsorted(classes, labels)
        ranks = self._ranks[partition.order]
        self._places = np.split(np.argsort(ranks, kind="stable"), np.cumsum(np.bincount(ranks, minlength=len(classes))))
        self._folds = [fold for fold in task.folds if task.mode is Mode.FIT or len(partition.test(fold))]
        self._sizes = {
            fold: np.bincount(self._ranks[partition.train(fold)], minlength=len(classes)) for fold in self._folds
        }
        self._balanced: dict[int, Svm] = {}
        self._first_draws = {fold: self._draws_of_pairs(fold) for fold in self._folds} if self._svm.probability else {}
        self._fits: dict[int, dict[Pair, TrainedSvm]] = {fold: {} for fold in self._folds}
        self._wins = np.zeros(len(labels), np.int64)  # for each test row, the pairs that its own class has won

    def parts(self, pair: Pair, shared: dict[object, Task]) -> Iterator[Task]:
        """The tasks that solve this pair in each fold that has both classes. `shared` lets them share a matrix."""
        task = self._task
        folds = [fold for fold in self._folds if self._sizes[fold][pair[0]] and self._sizes[fold][pair[1]]]
        if not folds or not self.totals.verdict.ok:
            return
        if (key := (task.subset, task.partition.key, task.labels.tobytes())) not in shared:
            part = task.within(self._pair_places(pair))
            shared[key] = part._replace(labels=self._ranks[task.partition.order[self._pair_places(pair)]].astype(float))
        part = shared[key]._replace(recipe=task.recipe, mode=Mode.FIT, details=Details(), threads=1)
        alike = not (self._svm.balanced or self._svm.probability)
        for group in [tuple(folds)] if alike else [(fold,) for fold in folds]:
            svm = self._with_own_weights(group[0])
            weights = tuple((int(np.searchsorted(self._classes, label)), factor) for label, factor in svm.weights)
            draw = self._first_draws[group[0]][pair] if svm.probability else None
            yield part._replace(learner=svm._replace(weights=weights), folds=group, first_draw=draw)

    def add(self, pair: Pair, part: Task, answer: Answer) -> None:
        self.totals.add(answer)
        if not self.totals.verdict.ok:
            return
        rows = self._task.partition.order[self._pair_places(pair)]
        for fold, fit in zip(part.folds, answer.fits, strict=True):
            self._fits[fold][pair] = fit._replace(support=rows[fit.support])
        tested = rows[np.concatenate([part.partition.test(fold) for fold in part.folds])]
        self._wins[tested] += answer.predictions.labels == self._ranks[tested]

    def answer(self, runner: Runner) -> Answer:
        if not self.totals.verdict.ok:
            return Answer(self.totals.verdict)
        predictions, fits = [], []
        for fold in self._folds:
            fit = self._assembled(fold)
            predictions.append(self._predict(fold, fit, runner))
            fits += [fit] if self._task.mode is Mode.FIT else []
        return Answer(self.totals.verdict, Predictions.join(predictions), tuple(fits), seconds=self.totals.seconds)

    def _with_own_weights(self, fold: int) -> Svm:
        """The SVM with the weights that --balanced gives on the fold's whole training set. A pair sees less."""
        if not self._svm.balanced:
            return self._svm
        if fold not in self._balanced:
            weights = class_weights(self._svm.weights, True, self._labels[self._task.partition.train(fold)])
            self._balanced[fold] = self._svm._replace(weights=tuple(weights.items()), balanced=False)
        return self._balanced[fold]

    def _pair_places(self, pair: Pair) -> Ints:
        return np.sort(np.concatenate((self._places[pair[0]], self._places[pair[1]])))

    def _class_order(self, fold: int) -> list[int]:
        order: list[int] = class_order(self._ranks[self._task.partition.train(fold)], self._classes).tolist()
        return order

    def _draws_of_pairs(self, fold: int) -> dict[Pair, int]:
        """Where in rand()'s sequence each pair would start. Under -b 1, a pair draws once for each of its rows."""
        partition, draws = self._task.partition, {}
        drawn = draws_before(partition, self._labels)[fold] if len(partition.tested) else 0
        for one, other in combinations(self._class_order(fold), 2):
            draws[min(one, other), max(one, other)] = drawn
            drawn += int(self._sizes[fold][one] + self._sizes[fold][other])
        return draws

    def _assembled(self, fold: int) -> TrainedSvm:
        count = len(self._classes)
        sizes, rho, sigmoids = (
            np.zeros((count, len(self._labels))),
            np.zeros((count, count)),
            np.zeros((count, count, 2)),
        )
        for solution, vectors in self._fits.pop(fold).values():
            one, other = solution.labels
            sizes[one + other - self._ranks[vectors], vectors] = np.abs(solution.coefficients[0])
            rho[one, other] = solution.rho[0]
            if self._svm.probability:
                sigmoids[one, other] = solution.prob_a[0], solution.prob_b[0]
        order, train = np.array(self._class_order(fold)), self._task.partition.train(fold)
        return assemble(
            self._classes, order, train, self._ranks, sizes, rho, sigmoids if self._svm.probability else None
        )

    def _predict(self, fold: int, fit: TrainedSvm, runner: Runner) -> Predictions:
        """A row whose class has won against every other needs no more votes. For the rest, BLAS computes all pairs."""
        task, (solution, support) = self._task, fit
        test = task.partition.test(fold)
        is_open = (self._wins[test] < max(len(solution.labels) - 1, 1)) | self._svm.probability | bool(task.details)
        if not is_open.any():
            return Predictions.of(self._labels[test])
        rows = task.subset.rows if task.subset else np.arange(len(self._labels))
        vectors = task.recipe.apply(runner.kernels.data.take(rows[support]))
        predictor = BlockPredictor(
            self._svm,
            solution,
            vectors,
            runner.local,
            probability=self._svm.probability,
            all_pairs=task.details.needs_all_pairs,
        )
        parts = []
        for part in np.array_split(test[is_open], 1 + int(is_open.sum()) // predictor.block_rows):
            found = predictor.predict(task.recipe.apply(runner.kernels.data.take(rows[part])))
            parts.append(task.details.taken_from(found, solution.labels))
            runner.tick()
        found, labels = Predictions.join(parts), self._labels[test]
        labels[is_open] = found.labels
        return found._replace(labels=labels) if task.details else Predictions.of(labels)
