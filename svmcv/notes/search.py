"""Remarks on a search: its space, its cells and its winner."""

from collections import Counter
from collections.abc import Iterator, Sequence

from svmcv.learners.learner import Status
from svmcv.learners.libsvm.svm import SYMBOLS
from svmcv.notes.note import Code, Note
from svmcv.notes.scores import iteration_limit
from svmcv.scoring.metrics import Metric
from svmcv.search.cell import Cell
from svmcv.search.space import Space
from svmcv.words import counted


def about_space(space: Space) -> Iterator[Note]:
    if space.ignored:
        options = " and ".join(space.ignored)
        yield Note(Code.IGNORED_OPTION, f"This model has no such parameter, so {options} is not searched.")


def about_cells(cells: Sequence[Cell]) -> Iterator[Note]:
    def how_many(some: Sequence[Cell]) -> str:
        return f"{len(some):,} of {counted(len(cells), 'cell')}"

    if failed := [cell for cell in cells if cell.scores.verdict.status is Status.FAILED]:
        example = f"{failed[0].svm.describe()}: {failed[0].scores.verdict.reason}"
        yield Note(Code.FAILED, f"{how_many(failed)} failed and cannot win. One is {example}.")
    if late := [cell for cell in cells if cell.scores.verdict.status is Status.TIMEOUT]:
        yield Note(Code.TIMEOUT, f"{how_many(late)} ran past --cell-timeout and cannot win. Raise it to score them.")
    if capped := [cell for cell in cells if cell.scores.verdict.capped]:
        yield iteration_limit(f"in {how_many(capped)}")


def about_winner(space: Space, metric: Metric, ranking: Sequence[Cell]) -> Iterator[Note]:
    best_loss = metric.loss(ranking[0].scores.score)
    tied = [cell for cell in ranking if metric.loss(cell.scores.score) == best_loss]
    if len(tied) > 1:
        rule = ", then the smallest ".join(SYMBOLS[axis.field] for axis in space.axes)
        yield Note(
            Code.TIES, f"{len(tied):,} cells share the best score. The smallest {rule} wins; --top shows the others."
        )
    if all(_edges(space, cell) for cell in tied):
        where = " and ".join(_edges(space, ranking[0]))
        yield Note(Code.EDGE, f"The best cell is on the edge, at {where}. Widen the range, or add --refine.")


def time_limit(cells: int, *, has_journal: bool) -> Note:
    remedy = "Run it again to go on." if has_journal else "With --resume, a later run could go on from here."
    return Note(Code.TIME_LIMIT, f"--time-limit ended the search after {counted(cells, 'cell')}. {remedy}")


def optimistic(cells: int) -> Note:
    subject = f"The best of {cells:,} scores" if cells > 1 else "The score at the tuned threshold"
    return Note(
        Code.OPTIMISTIC,
        f"{subject} is optimistic, since the same rows chose it. For a score to report, use `svmcv nested` or --test.",
    )


def about_winners(space: Space, winners: Sequence[Cell]) -> Iterator[Note]:
    """The notes on the winners of a nested run's outer folds."""
    edges = [_edges(space, cell) for cell in winners]
    if 2 * (on_edge := sum(map(bool, edges))) > len(winners):
        [(commonest, _)] = Counter(edge for own in edges for edge in own).most_common(1)
        where = (
            f"In {on_edge:,} of {len(winners):,} folds the best cell is on the edge, most often at"
            if len(winners) > 1
            else "The best cell is on the edge, at"
        )
        yield Note(Code.EDGE, f"{where} {commonest}. Widen that range, or add --refine.")


def _edges(space: Space, cell: Cell) -> list[str]:
    """The ends of ranges at which the cell lies, in words."""
    if space.refine:  # it went on past any edge until that gained nothing
        return []
    ends = ((axis, space.edge(axis, at)) for axis, at in zip(space.axes, cell.point, strict=True))
    return [f"the {'lower' if end < 0 else 'upper'} end of {axis.option}" for axis, end in ends if end]
