"""Several models on the same splits, and whether they really differ."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.engine.evaluate import Trial
from svmcv.engine.rivals import estimator_class
from svmcv.engine.tasks import Status
from svmcv.settings import Setting
from svmcv.study import notes
from svmcv.study.notes import Code, Note
from svmcv.study.scores import Baseline, Scores, score_outcome
from svmcv.study.study import Run, Study
from svmcv.study.suitability import check_scaling, suit_setting
from svmcv.words import counted


class Contender(NamedTuple):
    name: str
    setting: Setting
    holdout: Scores
    scores: Scores
    p_value: float | None = None  # against the best


class CompareResult(NamedTuple):
    run: Run
    holdout: float
    ranking: Sequence[Contender]
    baseline: Baseline


def compare_models(study: Study, models: Mapping[str, Setting], holdout: float) -> CompareResult:
    resampling = study.request.resampling
    partitions, trivial = study.split(resampling)
    single = study.splitter.partitions(resampling._replace(holdout=holdout, repeats=1))
    settings = {name: suit_setting(setting, study.data) for name, setting in models.items()}
    for scale in {setting.scale for setting in settings.values()} - {study.setting.scale}:
        study.notes += check_scaling(scale, study.data, study.machine.memory) if scale else []
    if all(setting.scale for setting in settings.values()):
        study.notes = [note for note in study.notes if note.code is not Code.UNSCALED]
    for setting in settings.values():
        if setting.rival:
            estimator_class(setting)  # imported once, before the workers fork
    trials = [Trial(setting, splits) for setting in settings.values() for splits in (single, partitions)]
    study.progress.total = len(trials)
    scores: dict[int, Scores] = {}
    with study.running():
        for number, outcome in study.evaluate(trials):
            scores[number] = score_outcome(outcome, study.data, study.metric)

    ranking = [
        Contender(name, setting, scores[2 * number], scores[2 * number + 1])
        for number, (name, setting) in enumerate(settings.items())
        if {2 * number, 2 * number + 1} <= scores.keys()
    ]
    ranking.sort(key=lambda entry: study.metric.loss(entry.scores.score))
    test_share = 1 / max(int(np.count_nonzero(np.diff(partitions[0].bounds))) - 1, 1)
    ranking[1:] = [
        entry._replace(p_value=corrected_t_test(ranking[0].scores.folds, entry.scores.folds, test_share))
        for entry in ranking[1:]
    ]
    found = list(_about_models(ranking))
    if ranking:
        found += notes.against_baseline(ranking[0].scores.score, trivial, study.metric, study.setting)
        study.failure = "no model has a score." if ranking[0].scores.score is None else None
    run = study.conclude(found, f"{len(ranking):,} of {counted(len(models), 'model')}")
    return CompareResult(run, holdout, ranking, trivial)


def corrected_t_test(best: Sequence[float | None], other: Sequence[float | None], test_share: float) -> float | None:
    """The two-sided p-value of Nadeau and Bengio's paired test, which allows for overlapping training sets.

    `test_share` is the ratio of test rows to training rows.
    """
    from scipy.special import stdtr

    gaps = np.array([a - b for a, b in zip(best, other, strict=False) if a is not None and b is not None])
    if len(gaps) < 2:
        return None
    variance = gaps.var(ddof=1) * (1 / len(gaps) + test_share)
    if variance == 0:
        return 0.0 if gaps.any() else 1.0
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / math.sqrt(variance)))


def _about_models(ranking: Sequence[Contender]) -> Iterator[Note]:
    for status, code in ((Status.FAILED, Code.FAILED), (Status.TIMEOUT, Code.TIMEOUT)):
        reasons = {e.name: part.reason for e in ranking for part in (e.holdout, e.scores) if part.status is status}
        if reasons:
            yield Note(code, " ".join(f"{name} lacks a score: {reason}." for name, reason in reasons.items()))
    if capped := [entry.name for entry in ranking if entry.scores.capped or entry.holdout.capped]:
        yield notes.iteration_limit(f"for {', '.join(capped)}")
