"""Baselines: the scores of ignoring the features. Like any model, they learn from training rows alone."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats, count_labels
from svmcv.data.partition import Partition
from svmcv.data.schema import Schema
from svmcv.engine.outcome import TestedFold
from svmcv.learners.learner import Predictions
from svmcv.scoring.assessment import assess
from svmcv.scoring.metrics import TrivialPredictor, mean_of_defined
from svmcv.scoring.scorer import Scorer
from svmcv.splits.forward import Timeline
from svmcv.words import figure_text

_WHAT_IS_LEARNED = {
    TrivialPredictor.MEAN: "mean",
    TrivialPredictor.MEDIAN: "median",
    TrivialPredictor.COMMONEST_CLASS: "commonest class",
    TrivialPredictor.OTHER_CLASS: "commonest other class",
}


class Baseline(NamedTuple):
    how: str
    score: float | None


def baseline_of_splits(labels: Floats, partitions: Sequence[Partition], scorer: Scorer, schema: Schema) -> Baseline:
    """The score of a constant on these splits.

    A fold's own commonest class tends to be the one that it does not test, so that the baseline of leave-one-out would
    be 0% on two equal classes. So one class serves all folds, unless they only test the last rows by their accuracy.
    """
    tests_all = len(partitions[0].tested) == len(partitions[0].order)
    if scorer.metric.counts_classes and (tests_all or not scorer.metric.is_mean_of_rows):
        trained = (each.order if tests_all else each.train(each.folds - 1) for each in partitions)
        return baseline(
            [(labels[rows], labels[each.tested]) for rows, each in zip(trained, partitions, strict=True)],
            scorer,
            schema,
        )
    splits = ((labels[each.train(f)], labels[each.test(f)]) for each in partitions for f in range(each.folds))
    return baseline(splits, scorer, schema)


def baseline(splits: Iterable[tuple[Floats, Floats]], scorer: Scorer, schema: Schema) -> Baseline:
    """The score of a constant. Each split is its training labels and its test labels."""
    scorer = scorer.for_choosing()._replace(threshold=None)
    metric, tally = scorer.metric, scorer.tally()
    if metric.trivial is TrivialPredictor.GUESSING:
        return Baseline("guessing", _guessed([tested for _, tested in splits], scorer))
    constants = set[float]()
    for training, tested in splits:
        constants.add(constant := _best_constant(training, scorer))
        shares = [np.mean(training == label) for label in scorer.details.probabilities]
        tally.add(tested, Predictions.of(np.full(len(tested), constant), None, np.tile(shares, (len(tested), 1))))
    if metric.needs_probabilities:
        how = "predicting the training rows' class shares"
    elif len(constants) > 1:
        how = f"predicting each training set's {_WHAT_IS_LEARNED[metric.trivial]}"
    else:
        how = f"always predicting {figure_text(constant, 6) if metric.regression else schema.class_word(constant)}"
    return Baseline(how, metric.score(tally))


def last_known_label(
    labels: Floats, partitions: Sequence[Partition], timeline: Timeline, scorer: Scorer
) -> Baseline | None:
    """The score of repeating the latest label that is known at each test row's time.

    Where several rows share that time, it is their commonest class or their mean.
    """
    scorer = scorer.for_choosing()._replace(threshold=None)
    if scorer.metric.needs_probabilities:
        return None
    [partition], order = partitions, timeline.in_order(np.arange(len(labels)))
    moments = np.split(labels[order], 1 + np.flatnonzero(np.diff(timeline.earlier[order])))
    usual = [each[0] if len(each) == 1 else _usual_label(each, scorer) for each in moments]
    in_order, folds = np.repeat(usual, list(map(len, moments))), []
    for fold in range(partition.folds):
        rows = partition.test(fold)
        latest = in_order[timeline.known_at(order, rows) - 1]
        found = Predictions.of(latest)._replace(decisions=1.0 * (latest[:, None] == scorer.details.decisions))
        folds.append(TestedFold(1, fold + 1, 0, rows, labels[rows], found))
    return Baseline("repeating the last known label", assess(folds, scorer).scores().score)


def _usual_label(labels: Floats, scorer: Scorer) -> float:
    return float(labels.mean()) if scorer.metric.regression else max(count_labels(labels).items(), key=itemgetter(1))[0]


def _best_constant(labels: Floats, scorer: Scorer) -> float:
    match scorer.metric.trivial:
        case TrivialPredictor.MEAN:
            return float(labels.mean())
        case TrivialPredictor.MEDIAN:
            return float(np.median(labels))
        case TrivialPredictor.POSITIVE_CLASS:
            return scorer.positive or 0.0
        case trivial:
            excluded = scorer.positive if trivial is TrivialPredictor.OTHER_CLASS else None
            classes = (label for label in scorer.classes if label != excluded)
            return max(classes, key=lambda label: np.count_nonzero(labels == label))


def _guessed(tested: Sequence[Floats], scorer: Scorer) -> float | None:
    metric = scorer.metric
    if not metric.ranks or scorer.positive is None:
        return metric.guess(0, 0)
    parts = [np.concatenate(tested)] if scorer.pools(metric) else tested
    counts = ((int(np.count_nonzero(labels == scorer.positive)), len(labels)) for labels in parts)
    return mean_of_defined(metric.guess(positives, rows) for positives, rows in counts if 0 < positives < rows)
