"""A model applied to new rows, block by block."""

from collections.abc import Iterable, Iterator

import numpy as np

from svmcv.dataset.reader import join_blocks, read_blocks
from svmcv.dataset.rows import Dataset, Floats
from svmcv.dataset.scaling import measure_ranges
from svmcv.engine.machine import Machine
from svmcv.engine.predict import BlockPredictor, Predictions
from svmcv.engine.solve import towards
from svmcv.errors import DataError, UsageError
from svmcv.native.model_file import Model, parse_model
from svmcv.settings import Kernel, SvmType
from svmcv.study import notes
from svmcv.study.metrics import Scoring, Tally, choose_metric, list_labels
from svmcv.study.notes import Code, Note
from svmcv.study.numbering import Numbering
from svmcv.study.study import Study, Summary
from svmcv.study.suitability import require_classes
from svmcv.words import number_text

_SAMPLE = 1 << 16
_IDS = "the rows start with numbers that look like ids, and not like the model's classes"


class PredictRun:
    """The tally and the summary are complete once `of` has been run to its end."""

    def __init__(
        self,
        model: Model,
        scoring: Scoring,
        machine: Machine,
        *,
        probability: bool = False,
        all_pairs: bool = False,
        trusted: bool = False,
    ) -> None:
        svm_type, solution = model.setting.svm_type, model.solution
        self.model, self.name, self.rows = model, "", 0
        # The labels in the order of the model's probabilities and decision values.
        self.classes: list[int] = [1, -1] if svm_type is SvmType.ONE_CLASS else solution.labels.tolist()
        self.tally = Tally(choose_metric(scoring, svm_type, self.classes))
        has_estimates = len(solution.prob_a) and (svm_type.regresses or len(solution.prob_b))
        if probability and not (has_estimates or len(solution.density_marks)):
            raise UsageError("-b 1 needs a model that was trained with -b 1, and this one has no probabilities.")
        self.estimates = probability and not svm_type.regresses
        # For regression -b 1 gives one number: the scale of the errors' Laplace distribution.
        self.sigma = float(solution.prob_a[0]) if probability and svm_type.regresses else None
        self.all_pairs = all_pairs
        self._machine, self._first_notes = machine, list[Note]()
        self._predictor = BlockPredictor(model, machine, self.estimates, all_pairs)
        self._kernel_rows = model.setting.kernel is Kernel.PRECOMPUTED
        self._numbering = Numbering.of_model(model, trusted=trusted)
        self._scoring = True
        self._labelled_rows, self._unscored = 0, ""

    @classmethod
    def of_test_rows(cls, model_text: str, rows: Dataset, study: Study) -> "PredictRun":
        """The model is read back from its text, so that the score is the one that `predict` gives."""
        model = parse_model(model_text, "the refitted model", study.machine.memory)
        prediction = cls(
            model,
            study.request.scoring,
            study.machine,
            probability=model.setting.svm_type.classifies and study.setting.probability,
            trusted=True,
        )
        for _ in prediction.of(rows.blocks()):
            study.progress.advance()
        return prediction

    def of_file(self, path: str) -> Iterator[Predictions]:
        rows = self._predictor.block_rows
        return self.of(read_blocks(path, self._machine.memory, rows=rows, kernel_rows=self._kernel_rows))

    def of(self, blocks: Iterable[Dataset]) -> Iterator[Predictions]:
        for block in blocks:
            if not self.rows:
                self.name, self._first_notes = block.name, [*notes.skipped_lines(block), *self._out_of_range(block)]
            self._numbering.add(block)
            self._check_labels(block)
            for part in self.model.scaling.blocks(block) if self.model.scaling else [block]:
                yield self._predict(part, self._scoring)

    def _check_labels(self, block: Dataset) -> None:
        """There is a score only if every row has a label."""
        self._labelled_rows += int(np.count_nonzero(~np.isnan(block.labels)))
        if not self._scoring:
            return
        missing = np.isnan(block.labels)
        if missing.any() or self._are_ids(block.labels):
            self._scoring, self.tally = False, Tally(self.tally.metric)
            self._unscored = f"line {block.lines[missing.argmax()]} has no label" if missing.any() else _IDS
        elif self.classes:
            require_classes(block)

    def _are_ids(self, labels: Floats) -> bool:
        """Whether these are whole numbers that never repeat, and are mostly not the model's classes."""
        distinct = len(np.unique(labels)) == len(labels) > 2 and not (labels % 1).any()
        return bool(self.classes and not self.rows and distinct and np.isin(labels, self.classes).mean() < 0.5)

    def _out_of_range(self, block: Dataset) -> Iterator[Note]:
        model = self.model
        if self._kernel_rows or len(model.vectors) < 5:
            return
        if model.scaling:
            (features, lows, highs), margin = (model.scaling.features, model.scaling.lows, model.scaling.highs), 0.1
            remedy = "The model scales rows itself, so give it unscaled ones."
        else:  # the support vectors show only a part of the training rows' ranges
            (features, lows, highs), margin = measure_ranges(model.vectors), 0.5
            remedy = "If the training file was scaled, scale this one with the same ranges."
        positions = features.positions(block.indices[:_SAMPLE])
        values, positions = block.values[:_SAMPLE][positions >= 0], positions[positions >= 0]
        far = np.abs(values - (lows + highs)[positions] / 2) > (highs - lows)[positions] * (0.5 + margin)
        if len(far) and far.mean() > 0.3:
            seen = f"{far.mean():.0%} of the first values in {block.name} lie far outside the training rows' ranges."
            yield Note(Code.OUT_OF_RANGE, f"{seen} {remedy}")

    def _predict(self, rows: Dataset, labelled: bool) -> Predictions:
        found = self._predictor.predict(rows)
        finite = np.isfinite(found.labels) & np.isfinite(found.decisions).all(axis=1)
        if not finite.all():
            raise DataError(f"{rows.name}, line {rows.lines[finite.argmin()]}: the kernel overflows on this row.")
        self.rows += len(rows)
        if labelled:
            positive = self.tally.metric.decisions_for
            decisions = None if positive is None else towards(positive, self.model.solution.labels, found.decisions)
            self.tally.add(rows.labels, found.labels, decisions)
        return found

    def summary(self) -> Summary:
        first, last = self._numbering.span
        return Summary(self.name, self.rows, last + 1 - first, len({label for label, _ in self.tally.pairs}) or None)

    def notes(self) -> Iterator[Note]:
        yield from self._first_notes
        if self._labelled_rows and not self._scoring:
            yield Note(Code.UNSCORED, f"There is no score, because {self._unscored}. For one, label every row.")
        if self.model.span and not self._kernel_rows:
            yield from self._numbering.notes(dropped=self.model.scaling is not None)
        if unseen := {label for label, _ in self.tally.pairs}.difference(self.classes):
            yield Note(
                Code.UNSEEN_LABELS,
                f"The model does not know the label {number_text(min(unseen))}, so such rows count as wrong. "
                f"{list_labels(self.classes)} If the file's are placeholders, ignore the score.",
            )


def read_test_rows(path: str, study: Study, trusted: bool) -> Dataset:
    """Read and checked before the search, which may take hours."""
    memory, kernel_rows = study.machine.memory, study.setting.kernel is Kernel.PRECOMPUTED
    rows = join_blocks(read_blocks(path, memory, kernel_rows=kernel_rows), path, memory)
    if (missing := np.isnan(rows.labels)).any():
        line = rows.lines[missing.argmax()]
        raise DataError(f"{rows.name}, line {line}: --test needs labels. Start each row with one.")
    if not study.setting.svm_type.regresses:
        require_classes(rows)
    Numbering(study.data.span, trusted=trusted or kernel_rows, examples=study.data).add(rows)
    return rows
