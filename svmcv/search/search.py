"""A search: scores the points that a strategy asks for, each once, and ranks them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.data.partition import Partition
from svmcv.engine.evaluate import Batch, Engine
from svmcv.engine.outcome import Outcome, Trial
from svmcv.engine.runner import OutOfTime
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.progress import Progress
from svmcv.recipe.recipe import Recipe
from svmcv.scoring.assessment import Scores, assess_outcome
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tuning import with_tuned_threshold
from svmcv.search.journal import Journal
from svmcv.search.refine import refine
from svmcv.search.space import Point, Space
from svmcv.search.strategies import STRATEGIES, climb_starts, neighbours


class Cell(NamedTuple):
    point: Point
    svm: Svm
    scores: Scores


class Objective(NamedTuple):
    """What is searched for: the best place in `space` for this SVM and recipe, by this scorer."""

    space: Space
    svm: Svm
    recipe: Recipe
    scorer: Scorer


class Search:
    """It sees the rows of its partitions and no others. `scope` names those in the journal."""

    def __init__(
        self,
        objective: Objective,
        data: Dataset,
        partitions: Sequence[Partition],
        progress: Progress,
        journal: Journal | None = None,
        scope: str = "",
    ) -> None:
        self._objective = objective
        self._data = data
        self._partitions = partitions
        self._progress = progress
        self._journal = journal
        self._scope = scope
        self._cells: dict[Point, Cell] = {}
        self._best: Cell | None = None
        self.best_outcome: Outcome | None = None  # None if the best cell came from the journal
        self.expected = objective.space.expected_cells
        self.is_finished = False
        self._starts: list[Point] | None = None
        self._around_best: list[Point] = []

    def run(self, engine: Engine, deadline: float | None = None, *, winner_first: bool = False) -> None:
        """At the `deadline`, by time.monotonic, it ends with the cells that have finished.

        `winner_first` is for a search that someone watches, or may cut short.
        """
        space, self._progress.best = self._objective.space, None

        def losses(points: Sequence[Point]) -> list[float]:
            is_whole_grid = space.strategy == "grid" and not self._cells
            return self._losses(engine, points, deadline, winner_first=winner_first and is_whole_grid)

        with suppress(OutOfTime):
            STRATEGIES[space.strategy](space, losses, self._partitions[0].seed)
            if space.refine and winner(self.ranking()):
                refine(space, losses, lambda: self.ranking()[0].point)
            self.is_finished = True
        self._expect(len(self._cells))

    @property
    def finished(self) -> int:
        return len(self._cells)

    def ranking(self) -> list[Cell]:
        """The cells that have finished, best first."""
        return sorted(self._cells.values(), key=self._rank)

    def _rank(self, cell: Cell) -> tuple[float, bool, Point]:
        """Among equal scores one within the ranges wins, then the smallest C, then the smallest γ."""
        return (
            self._objective.scorer.metric.loss(cell.scores.score),
            self._objective.space.is_beyond(cell.point),
            cell.point,
        )

    def _losses(
        self, engine: Engine, points: Sequence[Point], deadline: float | None, *, winner_first: bool
    ) -> list[float]:
        space, base, recipe, scorer = self._objective
        missing = []
        for point in points:
            if point not in self._cells:
                svm = space.svm_at(base, point)
                if self._journal and (scores := self._journal.find(self._scope, svm)):
                    # Journals of version 1 hold a pooled score even where the folds' mean is the score.
                    scores = scores if scorer.pools(scorer.metric) else scores._replace(score=scores.mean)
                    self._keep(Cell(point, svm, scores), None)
                    self._progress.total -= 1  # so that it does not count as speed
                else:
                    missing.append((point, svm))
        self._expect(max(self.expected, len(self._cells) + len(missing)))
        trials = [Trial(Setting(svm, recipe), self._partitions, self._data.labels) for _, svm in missing]
        numbers = {point: number for number, (point, _) in enumerate(missing)}

        def urgent() -> list[int]:
            return [numbers[point] for point in self._promising() if point in numbers]

        batch = Batch(
            trials, scorer.details, in_search=True, urgent=urgent if winner_first else None, deadline=deadline
        )
        for number, outcome in engine.evaluate(batch):
            cell = Cell(*missing[number], with_tuned_threshold(assess_outcome(outcome, self._data, scorer)).scores())
            if self._journal and not outcome.verdict.died:
                self._journal.record(self._scope, cell.svm, cell.scores)
            self._keep(cell, outcome)
        return [self._rank(self._cells[point])[0] for point in points]

    def _promising(self) -> list[Point]:
        """The cells of the grid that a climb would try next, so that a grid which is cut short has seen them."""
        space, base = self._objective.space, self._objective.svm
        if self._starts is None:
            self._starts = sorted(
                climb_starts(space), key=lambda at: abs(math.log(space.svm_at(base, at).gamma / base.gamma))
            )
        if self._best and self._best.scores.score is not None and self._best.point not in self._around_best[:1]:
            best = self._best
            # Those with its own γ need no other matrix, and those with a lower C are quicker.
            others = sorted(
                neighbours(space, best.point), key=lambda at: (space.svm_at(base, at).gamma != best.svm.gamma, at)
            )
            self._around_best = [best.point, *others]
        return self._around_best + self._starts

    def _keep(self, cell: Cell, outcome: Outcome | None) -> None:
        self._cells[cell.point] = cell
        if self._best is None or self._rank(cell) < self._rank(self._best):
            self._best, self.best_outcome = cell, outcome
            self._progress.best = cell.scores.score, self._objective.scorer.metric

    def _expect(self, cells: int) -> None:
        self._progress.total += cells - self.expected
        self.expected = cells


def winner(ranking: Sequence[Cell]) -> Cell | None:
    return ranking[0] if ranking and ranking[0].scores.score is not None else None


def why_no_winner(ranking: Sequence[Cell], metric: str) -> str:
    if not ranking:
        return "no cell finished within --time-limit. Allow more time, or search on fewer rows with --sample."
    reasons = dict.fromkeys(cell.scores.verdict.reason or f"{metric} is undefined" for cell in ranking)
    return f"no cell has a score: {'; '.join(reasons)}."
