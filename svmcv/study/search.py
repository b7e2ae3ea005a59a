"""A search: scores the points that a strategy asks for, each once, and ranks them."""

from collections.abc import Sequence
from typing import NamedTuple

from svmcv.dataset.splits import Partition
from svmcv.engine.evaluate import Trial
from svmcv.settings import Setting
from svmcv.study.journal import Journal
from svmcv.study.scores import Scores, score_outcome
from svmcv.study.space import Point, SearchSpec
from svmcv.study.strategies import STRATEGIES
from svmcv.study.study import Study

_TYPICAL_CLIMB = 18


class Cell(NamedTuple):
    point: Point
    setting: Setting
    scores: Scores


def expected_cells(spec: SearchSpec) -> int:
    return min(spec.cells, _TYPICAL_CLIMB) if spec.strategy == "climb" else spec.cells


class Search:
    """It sees the rows of its partitions and no others. `scope` names those in the journal."""

    def __init__(
        self, study: Study, spec: SearchSpec, partitions: Sequence[Partition], journal: Journal | None, scope: str = ""
    ) -> None:
        self._study, self._spec, self._partitions = study, spec, partitions
        self._journal, self._scope = journal, scope
        self._cells: dict[Point, Cell] = {}
        self._expected = expected_cells(spec)

    def run(self) -> None:
        self._study.progress.best = None
        STRATEGIES[self._spec.strategy](self._spec, self._losses, self._partitions[0].seed)
        self._expect(len(self._cells))

    def ranking(self) -> list[Cell]:
        """Best first. Among equal scores the smallest C wins, then the smallest γ."""
        return sorted(self._cells.values(), key=lambda cell: (self._study.metric.loss(cell.scores.score), cell.point))

    def _losses(self, points: Sequence[Point]) -> list[float]:
        study, missing = self._study, []
        for point in points:
            if point not in self._cells:
                setting = self._spec.setting_at(study.setting, point)
                if self._journal and (scores := self._journal.find(self._scope, setting)):
                    self._keep(Cell(point, setting, scores))
                    study.progress.total -= 1  # so that it does not count as speed
                else:
                    missing.append((point, setting))
        self._expect(max(self._expected, len(self._cells) + len(missing)))
        for number, outcome in study.evaluate([Trial(setting, self._partitions) for _, setting in missing]):
            cell = Cell(*missing[number], score_outcome(outcome, study.data, study.metric))
            if self._journal and not outcome.died:
                self._journal.record(self._scope, cell.setting, cell.scores)
            self._keep(cell)
        return [study.metric.loss(self._cells[point].scores.score) for point in points]

    def _keep(self, cell: Cell) -> None:
        progress = self._study.progress
        progress.best = min(progress.best, cell.scores.score, key=self._study.metric.loss)
        self._cells[cell.point] = cell

    def _expect(self, cells: int) -> None:
        self._study.progress.total += cells - self._expected
        self._expected = cells


def winner(ranking: Sequence[Cell]) -> Cell | None:
    return ranking[0] if ranking and ranking[0].scores.score is not None else None


def no_winner(ranking: Sequence[Cell], metric: str) -> str:
    reasons = dict.fromkeys(cell.scores.reason or f"{metric} is undefined" for cell in ranking)
    return f"no cell has a score: {'; '.join(reasons)}."
