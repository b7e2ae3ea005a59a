"""A search: scores the points that a strategy asks for, each once, and ranks them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from svmcv.dataset.splits import Partition
from svmcv.engine.evaluate import Trial
from svmcv.engine.tasks import Status
from svmcv.native.library import libsvm_version
from svmcv.settings import Setting, counted, plain_values
from svmcv.study import notes
from svmcv.study.journal import Journal, digest
from svmcv.study.notes import Code, Note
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
    return {"grid": spec.cells, "climb": min(spec.cells, _TYPICAL_CLIMB), "evolve": spec.budget}[spec.strategy]


class Search:
    """It sees the rows of its partitions and no others. `scope` names those in the journal."""

    def __init__(
        self,
        study: Study,
        spec: SearchSpec,
        partitions: Sequence[Partition],
        journal: Journal | None,
        scope: str = "",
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


@contextmanager
def open_journal(
    study: Study, spec: SearchSpec, partitions: Sequence[Partition], inner: int | None = None
) -> Iterator[Journal | None]:
    """`inner` is the number of inner folds of a nested search."""
    if spec.resume is None:
        yield None
        return
    data = study.data
    fingerprint = {
        "command": "nested" if inner else "grid",
        "data": f"{len(data)} rows {digest([data.labels, data.sizes, data.indices, data.values])}",
        **study.request.resampling._asdict(),
        "groups": None if study.splitter.groups is None else digest([study.splitter.groups]),
        "inner": inner,
        "splits": digest([array for each in partitions for array in (each.order, each.bounds)]),
        **plain_values(study.setting),
        **{axis.field: "searched" for axis in spec.axes},
        "metric": study.metric.name,
        "positive": study.metric.positive,
        "libsvm": libsvm_version(),
    }
    with closing(Journal(spec.resume, fingerprint, study.request.resources.cell_timeout)) as journal:
        yield journal


def edges(spec: SearchSpec, cell: Cell) -> list[str]:
    """The ends of ranges at which the cell lies, in words."""
    found = []
    for axis, at in zip(spec.axes, cell.point, strict=True):
        low, high = axis.bounds
        if spec.strategy != "evolve":
            ticks = axis.steps.values()
            low, high = ticks[0], ticks[-1]
        if low < high and min(at - low, high - at) <= (high - low) / 100 * (spec.strategy == "evolve"):
            found.append(f"the {'lower' if at - low < high - at else 'upper'} end of {axis.option}")
    return found


def about_cells(cells: Sequence[Cell]) -> Iterator[Note]:
    def how_many(some: Sequence[Cell]) -> str:
        return f"{len(some):,} of {counted(len(cells), 'cell')}"

    if failed := [cell for cell in cells if cell.scores.status is Status.FAILED]:
        example = f"{notes.describe(failed[0].setting)}: {failed[0].scores.reason}"
        yield Note(Code.FAILED, f"{how_many(failed)} failed and cannot win. One is {example}.")
    if late := [cell for cell in cells if cell.scores.status is Status.TIMEOUT]:
        yield Note(Code.TIMEOUT, f"{how_many(late)} ran past --cell-timeout and cannot win. Raise it to score them.")
    if capped := [cell for cell in cells if cell.scores.capped]:
        yield notes.iteration_limit(f"in {how_many(capped)}")
