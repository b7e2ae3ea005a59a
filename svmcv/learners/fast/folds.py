"""A job's rows and folds as the solver sees them: sorted by class, so that a pair of classes is two spans."""

from functools import cached_property
from itertools import combinations

import numpy as np

from svmcv.data.dataset import Ints
from svmcv.learners.fast import probabilities
from svmcv.learners.learner import TrainingJob
from svmcv.learners.libsvm.assembly import class_order
from svmcv.learners.libsvm.rand import draws_before, seed_rand, skip_rand
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.weights import class_weights

Classes = tuple[int, ...]  # two, by their ascending ranks; a regression has only the class 0


class SortedRows:
    """The rows in the solver's order. A row goes by its place in it, and a class by its label's rank."""

    def __init__(self, svm: Svm, job: TrainingJob) -> None:
        self.svm, self.job = svm, job
        rows = np.sort(job.partition.order)
        self.classes, ranks = np.unique(job.labels[rows] * svm.classifies, return_inverse=True)
        self.numbers = rows[np.argsort(ranks, kind="stable")]  # in the job
        self.ranks = np.sort(ranks)
        self.labels = job.labels[self.numbers]
        self.bounds = np.searchsorted(self.ranks, np.arange(len(self.classes) + 1))
        self.pairs: list[Classes] = list(combinations(range(len(self.classes)), 2 if svm.classifies else 1))
        self.place_of = np.zeros(len(job.labels), np.int64)
        self.place_of[self.numbers] = np.arange(len(rows))

    def __len__(self) -> int:
        return len(self.numbers)

    def span(self, rank: int) -> slice:
        return slice(self.bounds[rank], self.bounds[rank + 1])

    @cached_property
    def draws(self) -> list[int]:
        return draws_before(self.job.partition, self.job.labels)


class Fold:
    """What stays the same about one fold, whatever C is."""

    def __init__(self, rows: SortedRows, number: int) -> None:
        svm, partition = rows.svm, rows.job.partition
        self.number = number
        self.train, self.test = rows.place_of[partition.train(number)], rows.place_of[partition.test(number)]
        self.order = class_order(rows.ranks[self.train], rows.classes)
        self.classes = set(self.order.tolist())
        self.weights = np.zeros(len(rows))  # each row's share of C
        self.weights[self.train] = 1
        if svm.weights or svm.balanced:
            factors = class_weights(svm.weights, svm.balanced, rows.labels[self.train])
            self.weights *= np.array([factors.get(int(label), 0) for label in rows.classes])[rows.ranks]
        self.inner_tests = self._inner_tests(rows) if svm.estimates(rows.job.mode) else {}

    def _inner_tests(self, rows: SortedRows) -> dict[Classes, list[Ints]]:
        """Each pair's inner folds for -b 1, drawn from rand() just as LIBSVM would draw them."""
        seed_rand(rows.job.partition.seed)
        skip_rand(rows.draws[self.number] if len(self.test) else 0)
        members = {rank: self.train[rows.ranks[self.train] == rank] for rank in self.order.tolist()}
        return {
            tuple(sorted(classes)): probabilities.inner_folds(np.concatenate([members[rank] for rank in classes]))
            for classes in combinations(members, 2 if rows.svm.classifies else 1)
        }


class SolvedFold:
    """One fold at one C, which its pairs fill in.

    Entry [other, row] is about the row's own class against the other, and [a, b] about class a against class b. All
    favour the former. A regression has only line 0.
    """

    def __init__(self, rows: SortedRows, fold: Fold) -> None:
        classes = len(rows.classes)
        self.fold = fold
        self.coefficients = np.zeros((classes, len(rows)))
        self.decisions = np.zeros((classes, len(rows)))
        self.biases = np.zeros((classes, classes))
        self.sigmoids = np.zeros((classes, classes, 2))  # Platt's A and B, or a regression's scale of errors

    def meets_a_bound(self, cost: float) -> bool:
        return bool((np.abs(self.coefficients).max(axis=0) > 0.999 * cost * self.fold.weights).any())
