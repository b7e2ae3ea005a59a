"""--threshold tune: the threshold at which some out-of-fold predictions would have scored best."""

import math

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.engine.outcome import Outcome
from svmcv.learners.threshold import Threshold
from svmcv.scoring.assessment import Assessment, assess
from svmcv.scoring.scorer import Scorer


def assess_outcome(outcome: Outcome, scorer: Scorer) -> Assessment:
    """Score an outcome at the scorer's threshold.

    A threshold that is still to be tuned is tuned on these very rows. The scores are then as optimistic as a search's
    best, so they serve only to choose.
    """
    return with_tuned_threshold(
        assess((fold.decided_by(scorer.threshold) for fold in outcome.folds()), scorer, outcome.verdict)
    )


def with_tuned_threshold(assessment: Assessment) -> Assessment:
    scorer, threshold = assessment.scorer, assessment.scorer.threshold
    if threshold is None or threshold.value is not None or not assessment.pooled.rows:
        return assessment
    rows = assessment.joined()
    labels = rows.labels
    readings = threshold.readings(rows.predictions)
    known = ~np.isnan(readings)
    threshold = threshold._replace(value=_best_value(threshold, scorer, labels[known], readings[known]))
    decided = (fold.decided_by(threshold) for fold in assessment.tested)
    return assess(decided, scorer._replace(threshold=threshold), assessment.verdict)


def _best_value(threshold: Threshold, scorer: Scorer, labels: Floats, readings: Floats) -> float:
    """Among equally good values it is the nearest to the learner's own rule."""
    # A model that is certain, such as a tree, has infinite log odds.
    reach = np.abs(readings[np.isfinite(readings)]).max(initial=0) + 1
    levels, level_of = np.unique(readings.clip(-reach, reach), return_inverse=True)
    # Cut k lies between levels k - 1 and k, and calls the rows from level k on positive.
    missed, rejected = (
        np.cumsum(np.bincount(level_of[rows] + 1, minlength=len(levels) + 1))
        for rows in (labels == threshold.positive, labels != threshold.positive)
    )
    # A cut can be the best only with a negative row just below it and a positive one just above.
    useful = (np.diff(rejected, prepend=-1) > 0) & (np.diff(missed, append=len(labels) + 1) > 0)
    lowest, highest = (0.0, 1.0) if threshold.of_probability else (levels.min(initial=0) - 1, levels.max(initial=0) + 1)
    bounds = [lowest, *levels.tolist(), highest]
    metric = scorer.threshold_metric
    positive, negative = threshold.positive, threshold.negative

    def loss_and_value(cut: int) -> tuple[float, float, float]:
        counts = {
            (positive, positive): missed[-1] - missed[cut],
            (positive, negative): missed[cut],
            (negative, positive): rejected[-1] - rejected[cut],
            (negative, negative): rejected[cut],
        }
        value = _plain_number_within(bounds[cut], bounds[cut + 1], threshold.neutral)
        return metric.loss(metric.score(scorer.tally().add_counts(counts))), abs(value - threshold.neutral), value

    cuts = [cut for cut in np.flatnonzero(useful).tolist() if bounds[cut] < bounds[cut + 1]]
    return min(map(loss_and_value, cuts))[2] if cuts else threshold.neutral


def _plain_number_within(low: float, high: float, preferred: float) -> float:
    """Near the middle, with no more digits than that takes."""
    if low < preferred < high:
        return preferred
    middle = round((low + high) / 2, 1 - math.floor(math.log10(high - low)))
    return middle if low <= middle < high else low
