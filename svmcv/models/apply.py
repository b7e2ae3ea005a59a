"""A stored model applied to rows, for `predict` and for `grid --test`."""

from collections.abc import Iterator

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.errors import DataError, UsageError
from svmcv.formats.model import Model
from svmcv.formats.svmlight.precomputed import new_kernel_rows
from svmcv.learners.learner import Details, Predictions
from svmcv.learners.libsvm.duels import most_voted
from svmcv.learners.libsvm.predict import BlockPredictor
from svmcv.progress import Progress
from svmcv.settings import Kernel, Machine, SvmType


def classes_of(model: Model) -> list[int]:
    """The labels, in the order of the model's probabilities and decision values."""
    return [1, -1] if model.svm.svm_type is SvmType.ONE_CLASS else model.solution.labels.tolist()


def require_probabilities(model: Model) -> None:
    solution = model.solution
    has_sigmoids = len(solution.prob_a) and (model.svm.svm_type.regresses or len(solution.prob_b))
    if not (has_sigmoids or len(solution.density_marks)):
        raise UsageError("-b 1 needs a model that was trained with -b 1, and this one has no probabilities.")


class Applier:
    """Predicts as the model was scored: a classifier that was trained with -b 1 goes by its probabilities.

    `probability` overrules that, and with `all_pairs` the decision values of more than two classes are kept.
    """

    def __init__(
        self, model: Model, machine: Machine, *, probability: bool | None = None, all_pairs: bool = False
    ) -> None:
        self._model = model
        self._memory = machine.memory
        if probability is None:
            probability = model.svm.classifies and model.svm.probability
        probability |= bool(model.threshold and model.threshold.of_probability)
        self._needs_votes = probability and model.only_stores_probabilities
        all_pairs |= self._needs_votes
        self._predictor = BlockPredictor(
            model.svm, model.solution, model.vectors, machine, probability=probability, all_pairs=all_pairs
        )
        self.block_rows = self._predictor.block_rows

    def predict(self, rows: Dataset) -> Iterator[tuple[Dataset, Predictions]]:
        """The rows as the model's recipe prepares them, a part at a time, each with its predictions."""
        model = self._model
        for part in model.recipe.blocks(rows) if model.recipe else [rows]:
            if model.svm.kernel is Kernel.PRECOMPUTED:
                part = new_kernel_rows(part, int(model.vectors.values.max(initial=0)), self._memory)
            found = self._predictor.predict(part)
            finite = np.isfinite(found.labels) & np.isfinite(found.decisions).all(axis=1)
            if not finite.all():
                raise DataError(f"{part.name}, line {part.lines[finite.argmin()]}: the kernel overflows on this row.")
            if model.svm.svm_type.regresses:  # its decision value is its prediction
                found = found._replace(
                    labels=model.recipe.restore(found.labels), decisions=model.recipe.restore(found.decisions)
                )
            yield part, self._decided(found)

    def _decided(self, found: Predictions) -> Predictions:
        """The predictions by the model's threshold, if it has one."""
        if threshold := self._model.threshold:
            return found._replace(labels=threshold.apply(self.for_scoring(found, threshold.details)).labels)
        if self._needs_votes:
            classes = self._model.solution.labels
            return found._replace(labels=classes[most_voted(found.decisions, len(classes))].astype(float))
        return found

    def for_scoring(self, found: Predictions, details: Details) -> Predictions:
        return details.taken_from(found, self._model.solution.labels)

    def predict_for_scoring(self, rows: Dataset, details: Details, progress: Progress) -> Predictions:
        parts = []
        for block in rows.blocks():
            parts += [self.for_scoring(found, details) for _, found in self.predict(block)]
            progress.advance()
        return Predictions.join(parts)
