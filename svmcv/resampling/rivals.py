"""Whether an SVM was worth it: a linear model and gradient boosting, untuned, on the very splits that scored it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, join_rows
from svmcv.data.partition import Partition
from svmcv.engine.workers.aside import aside
from svmcv.errors import SvmcvError
from svmcv.learners.fast.scope import LIBRARY_BYTES
from svmcv.learners.scikit import BOOSTING, ScikitModel
from svmcv.learners.setting import Setting
from svmcv.progress import Progress
from svmcv.recipe.recipe import Recipe, fit_recipe
from svmcv.resampling.division import Division
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import resample
from svmcv.scoring.scorer import ScoringOptions
from svmcv.settings import EngineName
from svmcv.splits.splitter import Splitter
from svmcv.study.setting import for_any_rows
from svmcv.study.study import Study

_MOST_WORK = 1 << 26  # entries times classes; beyond it they would take far longer than the SVM
_MOST_BOOSTED = 2000  # features times trees a round; each split of each tree goes through all features
_ROWS_FOR_WIDTH = 1000


class Rival(NamedTuple):
    name: str
    score: float


def start_rivals(study: Study, recipe: Recipe, division: Division, test: Dataset | None) -> Callable[[], list[Rival]]:
    """A function that gives their scores, on the `test` rows if there are any. Call this before the study trains.

    Loading scikit-learn takes one core as long as a small search does. So the rivals run beside the search, unless the
    user has limited the cores or the memory.
    """
    if not find_spec("sklearn"):
        return list

    def scores(progress: Progress) -> list[Rival]:
        study.engine.close()  # its workers make room for the rivals'
        data, splits = _split_off(test, study) if test else (study.data, division)
        unscored = study.experiment._replace(scoring=ScoringOptions())  # the test rows may bring classes of their own
        if unscored.resources.memory and study.engine.used is EngineName.SCREENED:  # the fast solver stays loaded
            left = max(unscored.resources.memory - LIBRARY_BYTES, 1)
            unscored = unscored._replace(resources=unscored.resources._replace(memory=left))
        # Their failure must not cost the user the SVM.
        with suppress(SvmcvError, ImportError), Study(unscored, progress, lambda _: None, data) as own:
            return _score_rivals(own, for_any_rows(recipe, data), splits)
        return []

    asked, machine = study.experiment.resources, study.machine
    if asked.jobs or asked.memory or machine.cores == 1 or not machine.can_share:
        return lambda: scores(study.progress)
    return study.enter_context(aside(lambda: scores(Progress()), study.progress.advance))


def _score_rivals(study: Study, recipe: Recipe, division: Division) -> list[Rival]:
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


def _split_off(test: Dataset, study: Study) -> tuple[Dataset, Division]:
    """The study's rows joined with these, and the one split that tests these."""
    training, resampling = study.data, study.experiment.resampling
    data = join_rows(training.name, [replace(each, ids=None, times=None, kept=None) for each in (training, test)])
    is_training = np.arange(len(data)) < len(training)
    split = Partition.by_fold(np.arange(len(data)), is_training.astype(np.int64), 1, resampling.seed)
    return data, Division(Splitter(data, False), resampling, study.scorer, (), partitions=[split])
