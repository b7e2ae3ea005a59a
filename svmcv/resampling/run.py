"""How every command that scores starts and ends: its main splits are vetted, and its result is put in context."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from svmcv.data.dataset import Ints
from svmcv.errors import UsageError
from svmcv.notes import data as data_notes
from svmcv.notes import flattery
from svmcv.notes import scores as score_notes
from svmcv.notes import splits as split_notes
from svmcv.notes.note import Note
from svmcv.recipe.recipe import find_step
from svmcv.recipe.scaler import Scaler
from svmcv.resampling.division import Division
from svmcv.resampling.evidence import Evidence
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import Ending, Resampled
from svmcv.scoring.baseline import Baseline, baseline_of_splits, last_known_label
from svmcv.scoring.metrics import ACCURACY
from svmcv.scoring.scorer import Scorer
from svmcv.study.study import Study


class Run(NamedTuple):
    """What the results of all commands that score have in common."""

    study: Study
    division: Division
    baseline: Baseline
    last_label: Baseline | None  # the second baseline, under --time
    notes: tuple[Note, ...] = ()
    ending: Ending = Ending()

    @property
    def scorer(self) -> Scorer:
        return self.division.scorer

    @property
    def split_rows(self) -> int:
        """How many rows the splits divide: all, or a sample."""
        return len(self.division.partitions[0].order)

    @property
    def fold_names(self) -> Sequence[str]:
        """The folds' names, where each is a group with a name."""
        return self.division.splitter.fold_names(self.division.resampling, self.division.partitions[0])

    def about_score(self, best: Resampled, evidence: Evidence, others: Iterable[Resampled] = ()) -> Iterator[Note]:
        """Remark on a score that is no better than ignoring the features, or better than it should be."""
        tallies = [each.assessment.pooled for each in (best, *others) if self.division.leaks]
        below = [note for tally in tallies for note in score_notes.below_chance(tally)]
        metric, scaled = self.scorer.metric, find_step(self.study.recipe, Scaler) is not None
        hardest = min(filter(None, (self.baseline, self.last_label)), key=lambda each: metric.loss(each.score))
        yield from below[:1] or score_notes.against_baseline(
            best.scores.score, hardest, metric, self.study.svm, scaled=scaled
        )
        yield from score_notes.flattering_copies(evidence.copies)
        yield from score_notes.failed_shuffles(evidence.permutations)

    def ended(self, ending: Ending, notes: Iterable[Note], finished: str) -> "Run":
        """The run with the notes that follow its result. `finished` says how far it came, such as "3 of 5 folds"."""
        late = [*notes, *score_notes.about_engine(self.study.engine)]
        if ending.interrupted:
            late.append(
                score_notes.interrupted(
                    "the scoring, before the shuffles or the interval" if ending.has_scored else finished
                )
            )
        return self._replace(notes=tuple(dict.fromkeys([*self.study.notes, *late])), ending=ending)


def start_run(study: Study, procedures: Sequence[Procedure], notes: Iterable[Note], rows: Ints | None = None) -> Run:
    """Divide these `rows` (by default all) for the procedures, and announce what is known before the work."""
    resampling, scoring, data = study.experiment.resampling, study.experiment.scoring, study.data
    if resampling.time and scoring.permutations:
        raise UsageError(
            "--permutations cannot be combined with --time: a shuffle destroys the order, so any series would beat "
            "it. Use --interval, and compare the score with the last known label's."
        )
    splitter, learners = study.splitter, [procedure.setting.learner for procedure in procedures]
    division = Division(splitter, resampling, study.scorer, learners).made(rows)
    partitions, scorer = division.partitions, division.scorer
    is_tuned = any(procedure.space and procedure.inner for procedure in procedures)
    if division.pooled_ranking and (is_tuned or resampling.time):
        raise split_notes.cannot_pool(division.pooled_ranking)
    if splitter.stratified and scorer.metric is not ACCURACY:
        split_notes.require_two_tested_classes(data, partitions, scorer.metric.name)
    keeps_neighbours_apart = resampling.time or resampling.groups or (resampling.holdout and not resampling.shuffle)
    study.announce(
        [
            *notes,
            *data_notes.one_class_labels(data, study.svm.svm_type),
            *data_notes.positive_by_default(data, scoring, scorer),
            *data_notes.about_groups(data, resampling.groups, splitter.groups),
            *split_notes.about_splits(data, resampling, partitions, classifies=study.svm.classifies),
            *([split_notes.rebalanced_by_itself(division.cause, division.with_outliers)] if division.cause else []),
            *study.leak_notes(),
            *(
                ()
                if keeps_neighbours_apart
                else flattery.time_order(data, study.copy_of, regression=scorer.metric.regression)
            ),
        ]
    )
    for learner in learners:
        study.engine.expect(learner)
    study.progress.total = sum(procedure.trials(division) for procedure in procedures) * (1 + scoring.permutations)
    last_label = splitter.timeline and last_known_label(data.labels, partitions, splitter.timeline, scorer)
    return Run(study, division, baseline_of_splits(data.labels, partitions, scorer, data.schema), last_label)
