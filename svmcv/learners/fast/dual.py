"""The problem that is solved, for classes and for a regression alike.

With a coefficient β for each row, a kernel matrix K and targets y, it is LIBSVM's dual:

    minimise ½ βᵀKβ − yᵀβ + ε Σ|β|    where Σβ = 0 and lower ≤ β ≤ upper

                     y        lower   upper   ε
    positive class   +1       0       C       0
    negative class   −1       −C      0       0
    regression       target   −C      C       -p
    test row         either   0       0

A test row cannot move, but its output Kβ is kept up to date like any other, so predicting it costs nothing. The
residuals y − Kβ are derived from the outputs. If they were kept instead, a row's own label would decide how its
decision value is rounded, and so break the ties between equal rows.
"""

from dataclasses import dataclass

import numpy as np

from svmcv.data.dataset import Floats, Ints


@dataclass(slots=True)
class Dual:
    targets: Floats
    epsilon: float
    lower: Floats
    upper: Floats
    coefficients: Floats
    outputs: Floats
    bias: float = 0.0  # once it is solved

    @classmethod
    def at_zero(cls, targets: Floats, costs: Floats, epsilon: float | None) -> "Dual":
        """The usual start. `costs` has each row's C, or 0 for a test row, and only a regression has an `epsilon`."""
        lower, upper = (-costs, costs) if epsilon is not None else (-costs * (targets < 0), costs * (targets > 0))
        return cls(targets, epsilon or 0.0, lower, upper, np.zeros(len(targets)), np.zeros(len(targets)))

    def take(self, rows: Ints) -> "Dual":
        """The problem in which only these rows may move."""
        return Dual(
            self.targets[rows],
            self.epsilon,
            self.lower[rows],
            self.upper[rows],
            self.coefficients[rows],
            self.outputs[rows],
        )

    @property
    def residuals(self) -> Floats:
        return self.targets - self.outputs

    def decisions(self) -> Floats:
        return self.outputs + self.bias

    def feasible_start(self, solved: "Dual") -> Floats:
        """Coefficients that are allowed here, and differ from those of a similar, solved problem in few rows."""
        coefficients = solved.coefficients.clip(self.lower, self.upper)
        # Σβ must be 0 again. The excess comes off the rows that lie nearest to the margin.
        sign = np.sign(excess := coefficients.sum())
        rows = np.flatnonzero(sign * coefficients > 0)
        rows = rows[np.argsort(sign * solved.residuals[rows], kind="stable")]
        sizes = sign * coefficients[rows]
        coefficients[rows] = sign * np.clip(np.cumsum(sizes) - abs(excess), 0, sizes)
        return coefficients
