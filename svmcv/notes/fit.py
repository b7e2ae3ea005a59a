"""Remarks that only `fit` makes, since it has tried already what the other commands would suggest."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from svmcv.notes.note import Code, Note
from svmcv.scoring.baseline import Baseline
from svmcv.scoring.metrics import ACCURACY, Metric
from svmcv.splits.options import SplitOptions

_OTHER_OPTION = re.compile(r" (-k|--loo|--balanced|--scale|--fast|--sample)\b")


def without_other_options(note: Note) -> Note | None:
    """A note that all commands share, up to its first sentence about a choice that `fit` makes by itself."""
    sentences = re.split(r"(?<=\.)(?= )", note.message)
    kept = "".join(takewhile(lambda sentence: not _OTHER_OPTION.search(sentence), sentences))
    return note._replace(message=kept) if kept else None


def too_little_to_split(name: str, resampling: SplitOptions, metric: Metric) -> str:
    units = "groups" if resampling.groups else "rows"
    how = " ".join(resampling.words(("groups", "time", "gap")))
    spread = "" if metric.regression or metric is ACCURACY else f", with the classes mixed as {metric.name} needs"
    return (
        f"{name}: {f'with {how}, ' if how else ''}there are too few {units} to tune on some and to score on "
        f"others{spread}. Add {units}{', or choose another --metric' if spread else ''}."
    )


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
