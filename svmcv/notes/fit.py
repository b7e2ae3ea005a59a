"""Remarks that only `fit` makes, since it has tried already what the other commands would suggest."""

from collections.abc import Iterator, Sequence

from svmcv.notes.note import Code, Note
from svmcv.scoring.baseline import Baseline
from svmcv.scoring.metrics import Metric


def about_score(score: float | None, baselines: Sequence[Baseline], metric: Metric) -> Iterator[Note]:
    hardest = min(baselines, key=lambda each: metric.loss(each.score))
    if score is not None and not metric.has_trivial_best and metric.loss(score) >= metric.loss(hardest.score):
        yield Note(
            Code.BASELINE,
            f"The model is no better than {hardest.how}, so do not rely on it. It needs other columns, or more rows.",
        )


def time_limit() -> Note:
    return Note(
        Code.TIME_LIMIT,
        "--time-limit cut the searches short, so a better model may exist. The columns were not ranked, and no other "
        "model was tried.",
    )
