"""How sure a score is: its interval, the score without copies, and the scores on shuffled labels."""

from itertools import islice
from typing import NamedTuple

from svmcv.learners.learner import failure
from svmcv.resampling.interval import Interval, Intervals, bootstrap_intervals
from svmcv.resampling.resample import Ending, Resampled, resample
from svmcv.resampling.shuffles import shuffled_divisions
from svmcv.scoring.assessment import MetricScores
from svmcv.scoring.copies import Copies, copy_masks, score_without_copies
from svmcv.scoring.metrics import Metric
from svmcv.scoring.significance import Permutations
from svmcv.study.study import Study

_BATCH_LABELS, _BATCH_SHUFFLES = 1 << 20, 100
_BATCH_RECIPE_BYTES = 16 << 20


class Evidence(NamedTuple):
    """What backs a score. Each part is there only if it was asked for, and could be had."""

    copies: Copies | None = None
    intervals: Intervals | None = None
    permutations: Permutations | None = None

    def interval(self, metric: Metric) -> Interval | None:
        return self.intervals.by_metric[metric.name] if self.intervals else None


def gather_evidence(study: Study, real: Resampled) -> tuple[Evidence, Ending]:
    """The evidence for a result, and how the run stands after it. A result that is incomplete gets no more work."""
    scoring, assessment, division = study.experiment.scoring, real.assessment, real.division
    evidence, ending = Evidence(), real.ending
    if assessment.tested:
        evidence = Evidence(score_without_copies(assessment, copy_masks(study.copy_of, division.partitions)))
    try:
        if scoring.permutations and not ending.stops_the_run:
            permutations, ending = _against_shuffles(study, real)
            evidence = evidence._replace(permutations=permutations)
        # The best score of a search is optimistic, so an interval around it would mislead.
        if scoring.interval and real.procedure.inner is not None and not ending.stops_the_run:
            evidence = evidence._replace(
                intervals=bootstrap_intervals(
                    assessment, division.splitter, len(division.rows), division.resampling.seed
                )
            )
    except KeyboardInterrupt:
        ending = Ending(interrupted=True, has_scored=True)
    return evidence, ending


def _against_shuffles(study: Study, real: Resampled) -> tuple[Permutations | None, Ending]:
    # An undefined score beats nothing, so its p-value is 1 without any shuffle.
    shuffles = islice(
        shuffled_divisions(real.division), 0 if real.scores.score is None else study.experiment.scoring.permutations
    )
    scores = list[MetricScores]()
    # A shuffle may fit recipes of its own, as large as the real ones.
    recipe_bytes = sum(recipe.nbytes for recipe in {fold.recipe for fold in real.assessment.tested})
    size = min(1 + _BATCH_LABELS // len(study.data), 1 + _BATCH_RECIPE_BYTES // (1 + recipe_bytes), _BATCH_SHUFFLES)
    while batch := list(islice(shuffles, size)):
        study.progress.stage = "shuffles"
        results = resample(study, [(real.procedure, each) for each in batch if each], is_auxiliary=True)
        if stopped := [each.ending for each in results if each.ending.stops_the_run]:
            return None, stopped[0]._replace(has_scored=True)
        scores += [each.scores for each in results]
        scores += [MetricScores(verdict=failure("its rows cannot be split").verdict)] * (len(batch) - len(results))
    return Permutations.against(real.scores.score, scores, real.division.scorer.metric), real.ending
