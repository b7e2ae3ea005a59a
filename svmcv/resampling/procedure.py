"""A procedure: all that is learned from a training set."""

from typing import NamedTuple

from svmcv.learners.setting import Setting
from svmcv.resampling.division import Division
from svmcv.search.space import Space

INNER_FOLDS = 5


class Procedure(NamedTuple):
    """The simplest trains one setting. Others first choose its parameters, or a threshold, on inner folds.

    Without inner folds it chooses on the very splits that score it, as `grid` does. That score is optimistic.
    """

    setting: Setting
    space: Space | None = None  # in which its SVM's parameters are searched
    inner: int | None = INNER_FOLDS
    sample: int | None = None  # of each training set, to choose on
    others: tuple[tuple[Setting, Space], ...] = ()  # that are searched too; the best cell of all wins

    @property
    def searches(self) -> tuple[tuple[Setting, Space], ...]:
        return ((self.setting, self.space), *self.others) if self.space else ()

    def is_nested(self, division: Division) -> bool:
        return self.inner is not None and (self.space is not None or division.scorer.tunes_threshold)

    def trials(self, division: Division) -> int:
        """About how many it takes to score it."""
        to_choose = sum(space.expected_cells for _, space in self.searches) or 1
        return (to_choose + 1) * division.folds if self.is_nested(division) else to_choose
