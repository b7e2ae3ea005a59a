"""The notes about a search's cells and its winner."""

from collections.abc import Iterator, Sequence

from svmcv.engine.tasks import Status
from svmcv.study import notes
from svmcv.study.notes import Code, Note
from svmcv.study.search import Cell
from svmcv.study.space import SearchSpec
from svmcv.study.study import Study
from svmcv.words import SYMBOLS, counted


def edges(spec: SearchSpec, cell: Cell) -> list[str]:
    """The ends of ranges at which the cell lies, in words."""
    found = []
    for axis, at in zip(spec.axes, cell.point, strict=True):
        low, high = axis.bounds
        if not spec.continuous:
            ticks = axis.steps.values()
            low, high = ticks[0], ticks[-1]
        if low < high and min(at - low, high - at) <= (high - low) / 100 * spec.continuous:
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


def about_winner(study: Study, spec: SearchSpec, ranking: Sequence[Cell], tested: bool) -> Iterator[Note]:
    best_loss = study.metric.loss(ranking[0].scores.score)
    tied = [cell for cell in ranking if study.metric.loss(cell.scores.score) == best_loss]
    if len(tied) > 1:
        rule = ", then the smallest ".join(SYMBOLS[axis.field] for axis in spec.axes)
        yield Note(
            Code.TIES, f"{len(tied):,} cells share the best score. The smallest {rule} wins; --top shows the others."
        )
    if all(edges(spec, cell) for cell in tied):
        where = " and ".join(edges(spec, ranking[0]))
        yield Note(Code.EDGE, f"The best cell is on the edge, at {where}. Widen the range to see if it goes on.")
    if len(ranking) > 1 and not tested:
        yield Note(
            Code.OPTIMISTIC,
            f"The best of {len(ranking):,} scores is optimistic, since the same rows chose it. "
            "For a score to report, use `svmcv nested` or --test.",
        )
