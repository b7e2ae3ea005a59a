"""Whether an SVM was worth it: a linear model and gradient boosting, untuned, on the very splits that scored it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, join_rows
from svmcv.data.partition import Partition
from svmcv.learners.scikit import BOOSTING, ScikitModel
from svmcv.learners.setting import Setting
from svmcv.recipe.recipe import Recipe, fit_recipe
from svmcv.resampling.division import Division
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import resample
from svmcv.scoring.scorer import ScoringOptions
from svmcv.splits.splitter import Splitter
from svmcv.study.study import Study

_MOST_WORK = 1 << 26  # entries times classes; beyond it they would take far longer than the SVM
_MOST_BOOSTED = 2000  # features times trees a round; each split of each tree goes through all features
_ROWS_FOR_WIDTH = 1000


class Rival(NamedTuple):
    name: str
    score: float


def score_rivals(study: Study, recipe: Recipe, division: Division) -> list[Rival]:
    """Score the rivals that can learn these rows. They go by the first metric alone, and tune no threshold."""
    svm, data, classes = study.svm, study.data, len(division.scorer.classes)
    if len(data.values) * (classes or 1) > _MOST_WORK:
        return []
    names = ["logistic-regression" if svm.classifies else "ridge-regression"]
    some = data.take(np.arange(0, len(data), 1 + len(data) // _ROWS_FOR_WIDTH))
    if len(fit_recipe(recipe, some).apply(some).used) * (classes if classes > 2 else 1) <= _MOST_BOOSTED:
        names.append(BOOSTING)
    division = division._replace(scorer=division.scorer._replace(threshold=None).for_choosing())
    models = (ScikitModel(name, svm.classifies, balanced=svm.balanced) for name in names)
    results = resample(study, [(Procedure(Setting(model, recipe)), division) for model in models], is_auxiliary=True)
    if any(result.ending.interrupted for result in results):
        raise KeyboardInterrupt
    scores = (result.scores.score for result in results)
    return [Rival(name, score) for name, score in zip(names, scores, strict=True) if score is not None]


def score_rivals_on(test: Dataset, study: Study, recipe: Recipe) -> list[Rival]:
    """The same for one split, which trains on the study's rows and tests these."""
    training = study.data
    data = join_rows(training.name, [replace(each, ids=None, times=None, kept=None) for each in (training, test)])
    is_training = np.arange(len(data)) < len(training)
    split = Partition.by_fold(np.arange(len(data)), is_training.astype(np.int64), 1, study.experiment.resampling.seed)
    study.engine.close()  # its workers make room for those of the joined rows
    unscored = study.experiment._replace(scoring=ScoringOptions())  # the test rows may bring classes of their own
    with Study(unscored, study.progress, lambda _: None, data) as joined:
        division = Division(Splitter(data, False), study.experiment.resampling, study.scorer, (), partitions=[split])
        return score_rivals(joined, recipe, division)
