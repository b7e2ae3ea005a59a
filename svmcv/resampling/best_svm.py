"""The procedure of `fit`: a few recipes and kernels, and for each a climb through C, γ and ε."""

import numpy as np

from svmcv.data.dataset import Dataset, Ints
from svmcv.data.schema import ColumnType
from svmcv.errors import DataError, UsageError
from svmcv.learners.setting import Setting
from svmcv.recipe.standardise import Standardise
from svmcv.resampling.division import Division
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import inner_division
from svmcv.scoring.metrics import ACCURACY
from svmcv.search.space import AXES, AxisRange, Space
from svmcv.settings import Kernel
from svmcv.study.request import ModelOptions
from svmcv.study.setting import choose_setting
from svmcv.study.study import Study

# Exponents of 2. That of γ is relative to the rows' mean squared distance. A still larger C takes very long.
_STEPS = {"c": AxisRange(-5, 13, 2), "gamma": AxisRange(-13, 7, 2), "p": AxisRange(-7, -1, 2)}
_LINEAR_STEPS = {"c": AxisRange(-5, 5, 2)}  # no small γ offsets its C
# Noisy labels want a small C. Nearly exact ones want a large C and a wide kernel, which no small step leads to.
_STARTS = ({"c": 1, "gamma": -1, "p": -3}, {"c": 7, "gamma": -7, "p": -3})
_MANY_FEATURES = 1000
_FEWEST_HELD_OUT = 10  # groups, for an interval
_SPARSE = 0.1  # the share of entries that are not 0


def best_svm(study: Study, inner: int, sample: int) -> Procedure:
    candidates = _candidates(study.data, may_drift=bool(study.experiment.resampling.time))
    (setting, space), *others = (_search(study, options) for options in candidates)
    return Procedure(setting, space, inner, sample, tuple(others))


def suits_the_splits(procedure: Procedure, study: Study, *, nested: bool) -> bool:
    """Whether all the splits can be made and can carry the metric. It trains nothing."""
    splitter, resampling, metric = study.splitter, study.experiment.resampling, study.scorer.metric

    def are_mixed(rows: Ints) -> bool:
        return len(np.unique(study.data.labels[rows])) > 1

    try:
        outer = Division(splitter, resampling, study.scorer, [procedure.setting.learner]).made()
        [split] = outer.partitions
        trainings = [outer.rows, *(np.sort(split.train(fold)) for fold in range(split.folds) if nested)]
        inner = [inner_division(outer, procedure, rows, resampling.seed).partitions[0] for rows in trainings]
    except (DataError, UsageError):
        return False
    if (
        resampling.holdout
        and splitter.groups is not None
        and len(set(splitter.groups[split.tested])) < _FEWEST_HELD_OUT
    ):
        return False
    if outer.pooled_ranking or not (metric.regression or metric is ACCURACY or are_mixed(split.tested)):
        return False
    return not metric.ranks or all(
        any(are_mixed(each.train(fold)) and are_mixed(each.test(fold)) for fold in range(each.folds)) for each in inner
    )


def _candidates(data: Dataset, *, may_drift: bool) -> list[ModelOptions]:
    """The kernels and recipes to tune. Among equally good ones, the first wins.

    A series may drift out of the training rows' range, and only a linear kernel follows it there.
    """
    robust, as_they_are = ModelOptions(scale=Standardise(robust=True)), ModelOptions()
    columns, features = data.schema.columns, len(data.used)
    texts = len(data.places_of(ColumnType.TEXT))
    is_wide = features > min(len(data), _MANY_FEATURES)
    # Scaling would blow up the rare words of a text that is svmlight rows already.
    has_only_words = texts == len(columns) if columns else is_wide and len(data.values) < _SPARSE * len(data) * features
    linear, rbf = (as_they_are, as_they_are) if has_only_words else (ModelOptions(scale=Standardise()), robust)
    return [
        *([linear._replace(kernel=Kernel.LINEAR)] if texts or is_wide or may_drift else []),
        rbf,
        *([] if texts or has_only_words else [robust._replace(relevance=True)]),
        *([] if columns or has_only_words else [as_they_are]),  # an svmlight file may have been scaled with care
    ]


def _search(study: Study, options: ModelOptions) -> tuple[Setting, Space]:
    svm, recipe = choose_setting(options.over(study.experiment.model), study.data)
    steps = _STEPS if svm.uses("gamma") else _STEPS | _LINEAR_STEPS
    axes = [axis._replace(steps=steps[axis.field]) for axis in AXES if axis.field in steps and svm.uses(axis.field)]
    starts = (tuple(start[axis.field] + 0.0 for axis in axes) for start in _STARTS[: None if svm.uses("gamma") else 1])
    return Setting(svm, recipe), Space(
        tuple(axes), "climb", starts=tuple(starts), apart=("p",), relative_gamma=svm.uses("gamma")
    )
