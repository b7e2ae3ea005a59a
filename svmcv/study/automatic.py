"""What `fit` decides from the data before any training: the kind of SVM, the metrics, the splits and the solver."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, first_seen_codes
from svmcv.data.labels import are_surely_classes, are_surely_quantities, can_be_classes, look_like_classes
from svmcv.errors import DataError
from svmcv.formats.groups import COPIES
from svmcv.notes import flattery
from svmcv.notes.suitability import svm_type_for
from svmcv.recipe.fill import Fill
from svmcv.recipe.select import explained_by_classes, explained_by_line
from svmcv.scoring.metrics import ACCURACY, METRICS
from svmcv.scoring.scorer import TUNE, ScoringOptions
from svmcv.settings import SvmType
from svmcv.splits.options import SplitOptions
from svmcv.study.request import Experiment
from svmcv.words import number_text

_SKEWED = 0.3  # the rarest class's share of an even split; for two classes, 15% of the rows
_FEWEST_TO_RANK = 10  # rows of a class, so that each inner fold has some
_FEWEST_OF_A_CODE = 5
_TREND = 0.3  # among 16 or more codes, a line explains a fifteenth or less
_PLENTY_OF_ROWS, _HELD_OUT = 10_000, 0.2
_SEARCHED_ROWS, _MOST_SEARCHED_ROWS, _SEARCHED_RARE_ROWS = 3000, 12_000, 100
_FEWEST_TIMES, _FEWEST_GROUPS = 50, 10  # to fill outer and inner folds
_FOLDS = ((5, 5), (5, 3), (3, 2))  # outer and inner; the last needs only 3 groups
_FAST_FROM_ROWS = 200  # of classes; on fewer, loading the fast solver takes longer than it saves


class Decisions(NamedTuple):
    experiment: Experiment
    data: Dataset  # without a column that has become the time or the groups
    inner: int  # the folds of a search
    sample: int  # the most rows that a search sees
    why_split_so: str | None  # if it has chosen splits by time or by group


def decide(asked: Experiment, data: Dataset, *, plain_splits: bool, has_test: bool) -> Iterator[Decisions]:
    """Fill in all that was not `asked`. The best way comes first, and each later one asks less of the splits."""
    svm_type = asked.model.svm_type or _svm_type(data, asked.scoring.metrics)
    if svm_type.regresses and not data.schema.classes and not np.ptp(data.labels):
        raise DataError(f"{data.name}: every row has the label {number_text(data.labels[0])}. Add rows with others.")
    resampling, why = asked.resampling, None
    if not (plain_splits or resampling.time or resampling.groups):
        data, resampling, why = _unflattering_splits(data, resampling, regression=svm_type.regresses)
    resampling = resampling._replace(stratify=bool(resampling.groups) and svm_type.classifies)
    splits = [(resampling._replace(folds=inner if has_test else outer), inner) for outer, inner in _FOLDS]
    if len(data) >= _PLENTY_OF_ROWS:
        splits.insert(0, (resampling._replace(holdout=_HELD_OUT), splits[0][1]))
    resources = asked.resources._replace(fast=svm_type.regresses or len(data) >= _FAST_FROM_ROWS)
    wanted, sample = asked.scoring._replace(interval=True), _SEARCHED_ROWS
    if svm_type.classifies:
        scorings = [
            _scoring_of_classes(wanted, data, may_weight=may_weight, may_rank=may_rank)
            for may_weight in (True, False)
            for may_rank in (True, False)
        ]
        for_rare_class = math.ceil(_SEARCHED_RARE_ROWS * len(data) / min(data.classes.values()))
        sample = min(max(sample, for_rare_class), _MOST_SEARCHED_ROWS) if len(data.classes) == 2 else sample
    else:
        scorings = [(wanted._replace(metrics=wanted.metrics or ("rmse", "r2")), False)]
    for scoring, balanced in dict.fromkeys(scorings):
        model = asked.model._replace(
            svm_type=svm_type,
            balanced=balanced or None,
            probability=any(METRICS[name].needs_probabilities for name in scoring.metrics) or None,
            store_probabilities=svm_type.classifies,
            scale_target=svm_type.regresses,
        )
        for outer, inner in splits:
            experiment = asked._replace(model=model, resampling=outer, scoring=scoring, resources=resources)
            yield Decisions(experiment, data, inner, sample, why)


def _svm_type(data: Dataset, metrics: Sequence[str]) -> SvmType:
    """Classes or quantities? Where the labels leave a doubt, the features decide: they rise with quantities."""
    if metrics and not data.schema.classes and can_be_classes(data):
        return SvmType.EPSILON_SVR if METRICS[metrics[0]].regression else SvmType.C_SVC
    if are_surely_classes(data) or are_surely_quantities(data):
        return svm_type_for(data)
    if not look_like_classes(data) or _has_trend(data):
        return SvmType.EPSILON_SVR
    return SvmType.C_SVC if min(data.classes.values()) >= _FEWEST_OF_A_CODE else svm_type_for(data)


def _has_trend(data: Dataset) -> bool:
    """Whether straight lines in the label explain much of what the features' means for each label explain."""
    if data.schema.columns:
        data = Fill().fit(data).apply(data)
        data = data.with_table(np.nan_to_num(data.table))
    luck = 1 / len(data)  # the share that any one term explains by chance
    by_line = (explained_by_line(data) - luck).clip(0).sum()
    by_classes = (explained_by_classes(data) - len(data.classes) * luck).clip(0).sum()
    return bool(by_line > _TREND * by_classes)


def _scoring_of_classes(
    scoring: ScoringOptions, data: Dataset, *, may_weight: bool, may_rank: bool
) -> tuple[ScoringOptions, bool]:
    """The scoring, and whether to weight the classes. Accuracy would reward a model for ignoring a rare class."""
    rarest, size = min(data.classes.items(), key=lambda item: item[1])
    is_skewed = size * len(data.classes) < _SKEWED * len(data)
    has_two_classes = len(data.classes) == 2
    can_rank = may_rank and has_two_classes and size >= _FEWEST_TO_RANK
    names = scoring.metrics
    if is_skewed and has_two_classes:
        names = names or (("auc",) if can_rank else ("balanced-accuracy",))
    elif not names:
        names = ("balanced-accuracy",) if is_skewed and size >= _FEWEST_TO_RANK else ("accuracy",)
    first = METRICS[names[0]]
    balanced = may_weight and is_skewed and first is not ACCURACY and not first.needs_probabilities
    if balanced and can_rank:
        names += () if any(METRICS[name].counts_classes for name in names) else ("balanced-accuracy",)
        if not next(METRICS[name] for name in names if METRICS[name].counts_classes).one_sided:
            scoring = scoring._replace(threshold=TUNE)
    if is_skewed and has_two_classes and scoring.positive is None:
        scoring = scoring._replace(positive=data.schema.class_text(rarest))
    # With two classes the decision values are kept, for the report's curves.
    return scoring._replace(metrics=names, details=has_two_classes), balanced


def _unflattering_splits(
    data: Dataset, resampling: SplitOptions, *, regression: bool
) -> tuple[Dataset, SplitOptions, str | None]:
    """Splits by time or by group where random ones would flatter, with the rows as that option would read them."""
    schema = data.schema
    copy_of = first_seen_codes(row_signatures(data))
    series = flattery.find_series(data, copy_of, regression=regression)
    if series and series.place is not None and len(schema.columns) > 1:
        times = data.table[:, series.place]
        if not np.isnan(times).any() and len(np.unique(times)) >= _FEWEST_TIMES:
            data = data.with_time_from(series.place)
            return data, resampling._replace(time=series.time), f"the labels follow {series.time}"

    for subjects in flattery.find_subjects(data):
        if subjects.codes.max() + 1 >= _FEWEST_GROUPS and (subjects.place is None or len(schema.columns) > 1):
            if schema.columns:
                names = tuple(map(str, range(1, subjects.codes.max() + 2)))
                schema = schema._replace(group=subjects.name, groups=names)
                data = replace(data, group_codes=subjects.codes.astype(float), schema=schema)
                data = data if subjects.place is None else data.without_column(subjects.place)
            return data, resampling._replace(groups=subjects.name), f"rows share their {subjects.name}"

    if flattery.has_made_copies(data.labels, copy_of, regression=regression):
        return data, resampling._replace(groups=COPIES), "many rows are copies"
    return data, resampling, None
