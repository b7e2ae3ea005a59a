"""One pair of classes, or a regression, solved on many training sets. Each starts as near its solution as it can."""

from collections.abc import Sequence

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.learners.fast import probabilities, smo, working_set
from svmcv.learners.fast.dual import Dual
from svmcv.learners.fast.folds import Classes, Fold, SolvedFold, SortedRows
from svmcv.learners.fast.kernel import Kernel

_ALL_ROWS = -1  # in place of a fold's number
_LEAST_SPREAD = 100  # of a start's outputs, in tolerances


class Pair:
    """Solves one binary problem in each fold. With `remembers`, each solution is the start for the next, larger, C."""

    def __init__(self, rows: SortedRows, classes: Classes, *, remembers: bool) -> None:
        self.capped = False  # some solving has reached the limit on steps
        self._rows = rows
        self._svm = rows.svm
        self._classes = classes
        self._spans = [rows.span(rank) for rank in classes]
        self._places = np.concatenate([np.arange(span.start, span.stop) for span in self._spans])
        is_first = rows.ranks[self._places] == classes[0]
        self._targets = np.where(is_first, 1.0, -1.0) if rows.svm.classifies else rows.labels
        self._remembers = remembers
        self._solutions: dict[int, tuple[float, Dual]] = {}  # by fold, each with its C

    def solve_on_all_rows(self, kernel: Kernel, cost: float, folds: Sequence[Fold]) -> Dual:
        """A start for these folds, each of which lacks only a few of the rows."""
        return self._solved_from_last_cost(
            kernel, cost, _ALL_ROWS, np.max([fold.weights[self._places] for fold in folds], axis=0)
        )

    def solve_fold(self, kernel: Kernel, cost: float, solved: SolvedFold, similar: Dual | None) -> None:
        """Fill in this pair's part of `solved`. It starts from the `similar` solution, if there is one."""
        fold, one, other = solved.fold, self._classes[0], self._classes[-1]
        if not fold.classes.issuperset(self._classes):
            return
        weights = fold.weights[self._places]
        if similar:
            dual = self._solved(kernel, cost * weights, similar)
        else:
            dual = self._solved_from_last_cost(kernel, cost, fold.number, weights)

        first, size = self._spans[0], self._spans[0].stop - self._spans[0].start
        for table, values in ((solved.coefficients, dual.coefficients), (solved.decisions, dual.decisions())):
            table[other, first] = values[:size]
            if self._svm.classifies:
                np.negative(values[size:], out=table[one, self._spans[1]])
        solved.biases[other, one] = -dual.bias
        solved.biases[one, other] = dual.bias
        if fold.inner_tests:
            self._fit_probabilities(kernel, cost * weights, dual, solved)

    def _solved_from_last_cost(self, kernel: Kernel, cost: float, fold: int, weights: Floats) -> Dual:
        """The solution, from this fold's own at a smaller C if that is known."""
        if fold in self._solutions:
            last_cost, dual = self._solutions[fold]
            smo.raise_cost(dual.coefficients, dual.outputs, dual.lower, dual.upper, cost / last_cost)
            self._improve(dual, kernel)
        else:
            dual = self._solved(kernel, cost * weights, None)
        if self._remembers:
            self._solutions[fold] = cost, dual
        return dual

    def _solved(self, kernel: Kernel, costs: Floats, similar: Dual | None) -> Dual:
        """The solution, from a `similar` one that has also trained on the test rows, or else from zero.

        What a start has learned from the test rows is undone only to within the tolerance. Where the outputs hardly
        differ by more than that, the rest would decide their order, and so the start is not used.
        """
        dual = Dual.at_zero(self._targets, costs, None if self._svm.classifies else self._svm.p)
        if similar and similar.outputs.std() > _LEAST_SPREAD * self._svm.tolerance:
            working_set.start_near(similar, dual, kernel)
        self._improve(dual, kernel)
        return dual

    def _improve(self, dual: Dual, kernel: Kernel) -> None:
        if working_set.solve(dual, kernel, self._svm.tolerance, self._report) <= 0:
            self.capped = True

    def _report(self, gap: float) -> None:
        def words() -> str:
            pairs = self._rows.pairs
            if len(pairs) > 1:
                return f"pair {pairs.index(self._classes) + 1:,} of {len(pairs):,}"
            return f"the solver's gap is {gap:.2g}, and ends at {self._svm.tolerance:g}"

        self._rows.job.report(words)

    def _fit_probabilities(self, kernel: Kernel, costs: Floats, dual: Dual, solved: SolvedFold) -> None:
        held_out = np.zeros(len(costs))  # each training row's decision value, from a solution without it
        for places in solved.fold.inner_tests[self._classes]:
            test, inner_costs = np.searchsorted(self._places, places), costs.copy()
            inner_costs[test] = 0
            if self._svm.classifies and len(sides := set(self._targets[inner_costs > 0].tolist())) < 2:
                held_out[test] = sum(sides)  # as in LIBSVM, where a class has no row left
            else:
                held_out[test] = self._solved(kernel, inner_costs, dual).decisions()[test]
        held_out, targets = held_out[costs > 0], self._targets[costs > 0]
        if self._svm.classifies:
            a, b = probabilities.fit_sigmoid(held_out, targets > 0)
            solved.sigmoids[self._classes], solved.sigmoids[self._classes[::-1]] = (a, b), (a, -b)
        else:
            solved.sigmoids[0, 0] = probabilities.laplace_scale(held_out - targets)
