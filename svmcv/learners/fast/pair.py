"""One pair of classes, or a regression, solved on many training sets. Each starts as near its solution as it can."""

from collections.abc import Callable, Hashable

from svmcv.data.dataset import Floats
from svmcv.learners.fast import smo, working_set
from svmcv.learners.fast.dual import Dual
from svmcv.learners.fast.kernel import Kernel


class Pair:
    """With `remembers`, it keeps each solution as the start for the same training set at a larger C."""

    def __init__(self, targets: Floats, epsilon: float | None, tolerance: float, *, remembers: bool) -> None:
        self.targets = targets
        self.capped = False  # some solving has reached the limit on steps
        self._epsilon = epsilon
        self._tolerance = tolerance
        self._remembers = remembers
        self._solved: dict[Hashable, tuple[float, Dual]] = {}  # each with its C

    def solve(
        self,
        kernel: Kernel,
        name: Hashable,
        cost: float,
        weights: Callable[[], Floats],
        similar: Dual | None,
        on_gap: Callable[[float], None],
    ) -> Dual:
        """Solve the training set that has this `name`, in which each row's C is `cost` times its weight.

        It starts from its own solution at a smaller C, or else from a `similar` solution, or else from zero.
        """
        if known := self._solved.get(name):
            last_cost, dual = known
            smo.raise_cost(dual.coefficients, dual.residuals, dual.lower, dual.upper, self.targets, cost / last_cost)
        else:
            dual = Dual.at_zero(self.targets, cost * weights(), self._epsilon)
            if similar:
                working_set.start_at(dual.near(similar), dual, similar, kernel)
        self.capped |= working_set.solve(dual, kernel, self._tolerance, on_gap) <= 0
        if self._remembers and not similar:
            self._solved[name] = cost, dual
        return dual
