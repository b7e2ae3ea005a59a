"""A cell: one setting that a search has scored."""

from collections.abc import Sequence
from typing import NamedTuple

from svmcv.learners.libsvm.svm import Svm
from svmcv.scoring.assessment import MetricScores
from svmcv.search.space import Point


class Cell(NamedTuple):
    point: Point
    svm: Svm
    scores: MetricScores


def winner(ranking: Sequence[Cell]) -> Cell | None:
    return ranking[0] if ranking and ranking[0].scores.score is not None else None


def why_no_winner(ranking: Sequence[Cell], metric: str) -> str:
    if not ranking:
        return "no cell finished within --time-limit. Allow more time, or search on fewer rows with --sample."
    reasons = dict.fromkeys(cell.scores.verdict.reason or f"{metric} is undefined" for cell in ranking)
    return f"no cell has a score: {'; '.join(reasons)}."
