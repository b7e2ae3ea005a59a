"""A search: scores the points that a strategy asks for, each once, and ranks them."""

import math
from collections.abc import Sequence
from contextlib import suppress

from svmcv.engine.evaluate import Batch, Engine
from svmcv.engine.outcome import Trial
from svmcv.engine.runner import OutOfTime
from svmcv.learners.learner import Verdict
from svmcv.learners.libsvm.svm import Svm
from svmcv.progress import Progress
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tuning import assess_outcome
from svmcv.search.cell import Cell, winner
from svmcv.search.journal import Journal
from svmcv.search.refine import refine
from svmcv.search.scope import Scope
from svmcv.search.space import Point, Space
from svmcv.search.strategies import STRATEGIES, climb_starts, neighbours


class Search:
    """Looks for the best place in `space` for this SVM and recipe. It sees the rows of its partitions and no others."""

    def __init__(
        self, space: Space, base: Trial, scorer: Scorer, progress: Progress, journal: Journal | None, scope: Scope
    ) -> None:
        """Each cell is the `base` trial with other parameters."""
        assert isinstance(base.setting.learner, Svm)
        self.space = space
        self._base = base
        self._svm = base.setting.learner
        self._scorer = scorer
        self._progress = progress
        self._journal = journal
        self._scope = scope
        self._cells: dict[Point, Cell] = {}
        self._best: Cell | None = None
        self.best_assessment: Assessment | None = None  # None if the best cell came from the journal
        self.expected = space.expected_cells
        self.is_finished = False

    def run(
        self, engine: Engine, deadline: float | None = None, *, winner_first: bool = False, is_auxiliary: bool = False
    ) -> None:
        """Score cells until the strategy is done or, by time.monotonic, the `deadline` has come.

        `winner_first` is for a search that someone watches, or may cut short.
        """
        space, self._progress.best = self.space, None
        batch = Batch((), self._scorer.details, in_search=True, is_auxiliary=is_auxiliary, deadline=deadline)

        def losses(points: Sequence[Point]) -> list[float]:
            is_whole_grid = space.strategy == "grid" and not self._cells
            self._score(engine, batch, self._not_yet_scored(points), winner_first=winner_first and is_whole_grid)
            return [self._rank(self._cells[point])[0] for point in points]

        if deadline and space.starts:
            self._score(engine, batch._replace(deadline=None), space.starts[:1], winner_first=False)
        with suppress(OutOfTime):
            STRATEGIES[space.strategy](space, losses, self._base.partitions[0].seed)
            if space.refine and winner(self.ranking()):
                refine(space, losses, lambda: self.ranking()[0].point)
            self.is_finished = True
        self._expect(len(self._cells))

    @property
    def finished(self) -> int:
        return len(self._cells)

    @property
    def verdict(self) -> Verdict:
        """How its best cell ended."""
        return self._best.scores.verdict if self._best else Verdict()

    @property
    def least_loss(self) -> float:
        return self._scorer.metric.loss(self._best and self._best.scores.score)

    def ranking(self) -> list[Cell]:
        """The cells that have finished, best first."""
        return sorted(self._cells.values(), key=self._rank)

    def _rank(self, cell: Cell) -> tuple[float, bool, Point]:
        """Among equal scores one within the ranges wins, then the smallest C, then the smallest γ."""
        return self._scorer.metric.loss(cell.scores.score), self.space.is_beyond(cell.point), cell.point

    def _not_yet_scored(self, points: Sequence[Point]) -> list[Point]:
        """The points that are left once the journal has given what it has."""
        scorer = self._scorer
        for point in points:
            svm = self.space.svm_at(self._svm, point)
            if point not in self._cells and self._journal and (scores := self._journal.find(self._scope, svm)):
                scores = scores._replace(folds_carry_it=scorer.folds_carry(scorer.metric))
                # Journals of version 1 hold a pooled score even where the folds' mean is the score.
                scores = scores if scorer.pools(scorer.metric) else scores._replace(score=scores.mean)
                self._keep(Cell(point, svm, scores), None)
                self._progress.total -= 1  # so that it does not count as speed
        return [point for point in points if point not in self._cells]

    def _score(self, engine: Engine, batch: Batch, points: Sequence[Point], *, winner_first: bool) -> None:
        self._expect(max(self.expected, len(self._cells) + len(points)))
        svms = [self.space.svm_at(self._svm, point) for point in points]
        numbers = {point: number for number, point in enumerate(points)}

        def promising() -> list[int]:
            return [numbers[point] for point in self._promising() if point in numbers] if winner_first else []

        trials = [self._base._replace(setting=self._base.setting._replace(learner=svm)) for svm in svms]
        for number, outcome in engine.evaluate(batch._replace(trials=trials, urgent=promising())):
            if outcome.is_finished:
                assessment = assess_outcome(outcome, self._scorer)
                cell = Cell(points[number], svms[number], assessment.scores())
                if self._journal and not outcome.verdict.died:
                    self._journal.record(self._scope, cell.svm, cell.scores)
                self._keep(cell, assessment)
                if cell is self._best:
                    engine.hurry(promising())

    def _promising(self) -> list[Point]:
        """The cells of the grid that a climb would try next, so that a grid which is cut short has seen them."""

        def gamma(point: Point) -> float:
            return self.space.svm_at(self._svm, point).gamma

        starts = sorted(climb_starts(self.space), key=lambda point: abs(math.log(gamma(point) / self._svm.gamma)))
        if (best := self._best) is None or best.scores.score is None:
            return starts
        # Those with the best cell's γ need no other matrix, and those with a lower C are quicker.
        return sorted(neighbours(self.space, best.point), key=lambda at: (gamma(at) != best.svm.gamma, at)) + starts

    def _keep(self, cell: Cell, assessment: Assessment | None) -> None:
        self._cells[cell.point] = cell
        if self._best is None or self._rank(cell) < self._rank(self._best):
            self._best, self.best_assessment = cell, assessment
            self._progress.best = cell.scores.score, self._scorer.metric

    def _expect(self, cells: int) -> None:
        self._progress.total += cells - self.expected
        self.expected = cells
