"""`predict`: a stored model applied to a file of any size, block by block."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.data.schema import Schema
from svmcv.data.summary import Summary
from svmcv.engine.workers.limits import local_machine
from svmcv.formats.model import Model, read_model
from svmcv.formats.rows import read_new_rows
from svmcv.formats.source import Source
from svmcv.learners.learner import Predictions
from svmcv.models.apply import Applier, classes_of, require_probabilities
from svmcv.notes import new_rows
from svmcv.notes.data import about_reading, undone_weights
from svmcv.notes.note import Code, Note
from svmcv.notes.numbering import Numbering
from svmcv.notes.suitability import require_class_labels
from svmcv.scoring.scorer import Scorer, ScoringOptions, choose_scorer
from svmcv.scoring.tally import Tally
from svmcv.settings import Kernel, Resources, SvmType


class PredictRequest(NamedTuple):
    model: str
    source: Source
    scoring: ScoringOptions = ScoringOptions()
    resources: Resources = Resources()
    probability: bool | None = None  # by default, it predicts as the model was scored
    decision_values: bool = False
    trust_indices: bool = False


class PredictionShape(NamedTuple):
    """What each row's prediction consists of."""

    svm_type: SvmType
    classes: list[int]  # in the order of the probabilities and decision values
    schema: Schema  # the model's
    probabilities: bool
    decisions: bool


class PredictResult(NamedTuple):
    """All that is known after the last row. The predictions themselves have gone to the caller's `write`."""

    data: Summary
    shape: PredictionShape
    scorer: Scorer
    tally: Tally  # empty if there is no score
    sigma: float | None  # what -b 1 gives for a regression: the scale of the errors' Laplace distribution
    notes: tuple[Note, ...]


def predict(request: PredictRequest, write: Callable[[PredictionShape, Dataset, Predictions], None]) -> PredictResult:
    """`write` is given each block of rows with its predictions, so that memory does not grow with the file."""
    machine = local_machine(request.resources.jobs, request.resources.memory)
    model = read_model(request.model, machine.memory)
    svm_type, kernel_rows = model.svm.svm_type, model.svm.kernel is Kernel.PRECOMPUTED
    if request.probability:
        require_probabilities(model)
    estimates = bool(request.probability) and not svm_type.regresses
    by_probability = estimates or (request.probability is None and model.svm.classifies and model.svm.probability)
    scorer = _scorer(request.scoring, model, estimates=by_probability)
    model = model._replace(threshold=scorer.threshold or model.threshold)
    classes = classes_of(model)
    # A threshold is on values that are high for its positive class, so that class comes first.
    is_reversed = model.threshold is not None and model.threshold.positive != classes[0]
    shape = PredictionShape(
        svm_type, classes[::-1] if is_reversed else classes, model.schema, estimates, request.decision_values
    )
    applier = Applier(
        model, machine, probability=by_probability, all_pairs=shape.decisions or scorer.details.needs_all_pairs
    )
    watch = new_rows.RowWatch(model)
    numbering = Numbering.of_model(model, trusted=request.trust_indices)
    keeper = _Scorekeeper(scorer, shape.classes)
    rows, notes, skipped = 0, list[Note](), set[int]()
    for block in read_new_rows(
        request.source, model.schema, machine.memory, rows=applier.block_rows, kernel_rows=kernel_rows
    ):
        if not rows:
            notes += new_rows.out_of_range(model, block)
        block = block.with_normal(model.schema.normal)
        numbering.add(block)
        keeper.look_at(block)
        rows = rows + len(block)
        skipped = skipped.union(block.skipped)
        for part, found in applier.predict(block):
            keeper.add(part.labels, applier.for_scoring(found, scorer.details))
            watch.add(part)
            found = found if estimates else found._replace(probabilities=found.probabilities[:, :0])
            write(shape, part, _reversed(found) if is_reversed else found)

    # There is always a block, and the last one's schema and remarks hold for the whole file.
    notes[:0] = about_reading(replace(block, skipped=tuple(sorted(skipped))))
    labels = {label for label, _ in keeper.tally.pairs}
    if model.span and not kernel_rows:
        notes += numbering.notes(dropped=bool(model.recipe.for_features))
    notes += [*new_rows.unseen_labels(labels, shape.classes, block.schema), *keeper.notes]
    if all(note.code is not Code.OUT_OF_RANGE for note in notes):
        notes += watch.wild_rows()
    if keeper.tally.rows:
        notes += watch.training_rows()
    if by_probability and not (model.threshold or model.only_stores_probabilities):
        notes += undone_weights(model.svm)
    first, last = numbering.span
    summary = Summary(block.name, rows, last + 1 - first, len(labels) or None, block.schema)
    sigma = (
        float(model.solution.prob_a[0]) * model.recipe.target_unit
        if request.probability and svm_type.regresses
        else None
    )
    return PredictResult(summary, shape, scorer, keeper.tally, sigma, tuple(notes))


def _reversed(found: Predictions) -> Predictions:
    """The same predictions with the two classes in the other order."""
    return Predictions(found.labels, -found.decisions, found.probabilities[:, ::-1])


def _scorer(scoring: ScoringOptions, model: Model, *, estimates: bool) -> Scorer:
    """A model with a threshold has its own positive class."""
    svm = model.svm._replace(probability=estimates)
    classes = classes_of(model)
    scorer = choose_scorer(scoring, svm, classes, model.schema)
    if model.threshold and scorer.depends_on_positive and scoring.positive is None:
        own = scoring._replace(positive=model.schema.class_word(model.threshold.positive))
        return choose_scorer(own, svm, classes, model.schema)
    return scorer


class _Scorekeeper:
    """Tallies the predictions. A table's unlabelled rows are passed over; in svmlight, one ends the scoring."""

    def __init__(self, scorer: Scorer, classes: list[int]) -> None:
        self.tally = scorer.tally()
        self._scorer = scorer
        self._classes = classes
        self._stopped: Note | None = None
        self._has_labels, self._passed_over = False, 0

    @property
    def notes(self) -> list[Note]:
        """Rows without any labels need no word about the missing score."""
        note = self._stopped or (new_rows.partly_scored(self._passed_over) if self._passed_over else None)
        return [note] if note and self._has_labels else []

    def look_at(self, block: Dataset) -> None:
        missing = np.isnan(block.labels)
        self._has_labels |= not missing.all()
        if self._stopped:
            return
        if block.schema.columns:
            self._passed_over += int(missing.sum())
        elif missing.any() or self._are_ids(block.labels):
            self._stopped = new_rows.unscored(int(block.lines[missing.argmax()]) if missing.any() else None)
            self.tally = self._scorer.tally()
        elif self._classes:
            require_class_labels(block)

    def add(self, labels: Floats, found: Predictions) -> None:
        if not self._stopped:
            labelled = np.flatnonzero(~np.isnan(labels))
            self.tally.add(labels[labelled], found.take(labelled))

    def _are_ids(self, labels: Floats) -> bool:
        """Whether the first labels are whole numbers that never repeat, and are mostly not the model's classes."""
        if self.tally.rows or not self._classes or (labels % 1).any():
            return False
        return bool(len(np.unique(labels)) == len(labels) > 2 and np.isin(labels, self._classes).mean() < 0.5)
