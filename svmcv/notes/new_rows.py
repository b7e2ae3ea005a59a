"""Remarks on rows that a model is applied to."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from svmcv.data.copies import Signatures, row_signatures
from svmcv.data.dataset import Dataset, Mask
from svmcv.data.schema import Schema
from svmcv.formats.libsvm_model import VECTOR_DIGITS
from svmcv.formats.model import Model
from svmcv.notes.note import Code, Note
from svmcv.recipe.recipe import FittedRecipe
from svmcv.recipe.scaler import FittedScaler, Ranges, measure_ranges
from svmcv.scoring.scorer import list_labels
from svmcv.settings import Kernel
from svmcv.words import counted

_SAMPLE = 1 << 16
_FEWEST_VECTORS = 5
_ENOUGH_VECTORS = 20
_COMPARED_ROWS = 500  # beyond which ever fewer are
_MANY_TRAINING_ROWS = 0.25
_WILD = 3  # times a feature's range


def out_of_range(model: Model, rows: Dataset) -> Iterator[Note]:
    """`rows` are the first of their file, as they were read."""
    if model.svm.kernel is Kernel.PRECOMPUTED or len(model.vectors) < _FEWEST_VECTORS:
        return
    if model.schema.columns:
        yield from _columns_out_of_range(model, rows.take(slice(0, _SAMPLE // len(model.schema.columns) + 1)))
        return
    if scaling := model.recipe.find(FittedScaler):
        features = scaling.features
        lows = scaling.lows
        highs = scaling.highs
        margin = 0.1
        remedy = "The model scales rows itself, so give it unscaled ones."
    else:  # the support vectors show only a part of the training rows' ranges
        (features, lows, highs), margin = measure_ranges(model.vectors), 0.5
        remedy = "If the training file was scaled, scale this one with the same ranges."
    positions = features.positions(rows.indices[:_SAMPLE])
    values, positions = rows.values[:_SAMPLE][positions >= 0], positions[positions >= 0]
    far = np.abs(values - (lows + highs)[positions] / 2) > (highs - lows)[positions] * (0.5 + margin)
    if len(far) and far.mean() > 0.3:
        seen = f"{far.mean():.0%} of the first values in {rows.name} lie far outside the training rows' ranges."
        yield Note(Code.OUT_OF_RANGE, f"{seen} {remedy}")


def _columns_out_of_range(model: Model, rows: Dataset) -> Iterator[Note]:
    """A column in other units has most of its values beyond its training range, by more than that is wide."""
    if not (limits := _beyond_training(model, 1)) or len(rows) < _FEWEST_VECTORS:
        return
    prepared = model.recipe.apply(rows)
    far = prepared.indices[_are_outside(prepared, limits)]
    if len(far) and (counts := np.bincount(far)).max() > len(rows) / 2:
        name = model.recipe.feature_names(model.schema)(int(counts.argmax()))
        yield Note(
            Code.OUT_OF_RANGE, f"Most values of {name} lie far outside the training rows' range. Check its units."
        )


def _beyond_training(model: Model, widths: float) -> Ranges | None:
    """The training rows' ranges and so many `widths` on each side, as the recipe prepares them. A scaler knows them."""
    if not (scaler := model.recipe.find(FittedScaler)):
        return None
    reach = widths * (scaler.highs - scaler.lows)
    ends = Dataset.of_table(model.vectors.name, np.zeros(2), np.zeros(2, np.int64), np.zeros((2, 0))).with_entries(
        np.full(2, len(reach)), np.tile(scaler.indices, 2), np.concatenate((scaler.lows - reach, scaler.highs + reach))
    )
    steps = model.recipe.steps
    return measure_ranges(FittedRecipe.of(steps[steps.index(scaler) :]).apply(ends))


def _beyond_vectors(vectors: Dataset, widths: float) -> Ranges:
    """The same from the support vectors. They show too little of a rare feature, so there the widest range counts."""
    features, lows, highs = measure_ranges(vectors)
    have = np.bincount(features.positions(vectors.indices), minlength=len(lows))
    is_known = (2 * have > len(vectors)) & (highs > lows) & (have > _ENOUGH_VECTORS)
    reach = widths * np.where(is_known, highs - lows, (highs - lows).max(initial=0) or np.inf)
    return Ranges(features, lows - reach, highs + reach)


def _are_outside(rows: Dataset, limits: Ranges) -> Mask:
    """Whether each entry lies outside its feature's limits, where it has any."""
    places = limits.features.positions(rows.indices)
    return (rows.values < np.append(limits.lows, -np.inf)[places]) | (
        rows.values > np.append(limits.highs, np.inf)[places]
    )


class RowWatch:
    """Holds prepared rows against what a model knows of its training rows: their ranges, and its support vectors."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._is_blind = model.svm.kernel is Kernel.PRECOMPUTED or len(model.vectors) < _FEWEST_VECTORS
        self._wild: list[tuple[int, int]] = []  # the line and the feature of the first wild value
        self._wild_count = self._compared = self._vectors_seen = 0
        self._limits = _beyond_training(model, _WILD) or _beyond_vectors(model.vectors, _WILD)

    @cached_property
    def _single_vectors(self) -> Signatures:
        """The support vectors that have no copy. A row that repeats in training is likely to come again."""
        stored = np.concatenate(list(map(_signatures_as_stored, self._model.vectors.blocks())))
        signatures, counts = np.unique(stored, return_counts=True)
        return np.asarray(signatures[counts == 1])

    def add(self, rows: Dataset) -> None:
        if self._is_blind:
            return
        if not np.isnan(rows.labels).all():
            sample = rows.take(np.arange(0, len(rows), 1 + (self._compared + len(rows)) // _COMPARED_ROWS))
            self._compared += len(sample)
            self._vectors_seen += int(np.isin(_signatures_as_stored(sample), self._single_vectors).sum())
        is_wild = _are_outside(rows, self._limits)
        if is_wild.any():
            lines = rows.lines[rows.owners()[is_wild]]
            self._wild = self._wild or [(int(lines[0]), int(rows.indices[is_wild.argmax()]))]
            self._wild_count += len(np.unique(lines))

    def wild_rows(self) -> Iterator[Note]:
        for line, index in self._wild:
            name = self._model.recipe.feature_names(self._model.schema)(index)
            others = f" (one of {self._wild_count:,} such rows)" if self._wild_count > 1 else ""
            yield Note(
                Code.OUT_OF_RANGE,
                f"On line {line}{others}, {name if isinstance(name, str) else f'feature {name}'} lies far outside the "
                "training rows' range, so that prediction is a guess. Check the value and its units.",
            )

    def training_rows(self) -> Iterator[Note]:
        """Among the training rows themselves, support vectors turn up as often as they did in training."""
        if self._vectors_seen < _FEWEST_VECTORS:
            return
        usual = len(self._single_vectors) / (self._model.rows or len(self._model.vectors))
        if (share := self._vectors_seen / self._compared / usual) > _MANY_TRAINING_ROWS:
            yield Note(
                Code.TEST_OVERLAP,
                f"{'Most' if share > 0.6 else 'Many'} of these rows seem to be the model's own training rows, so this "
                "score says little about new rows. For one that does, use `svmcv cv`, or set rows aside with "
                "`svmcv split`.",
            )


def _signatures_as_stored(rows: Dataset) -> Signatures:
    """The rows' signatures at the eight digits that a model keeps, so that a support vector matches its row."""
    exponents = np.floor(np.log10(np.abs(rows.values), where=rows.values != 0, out=np.zeros(len(rows.values))))
    rounded = np.rint(rows.values * 10 ** (VECTOR_DIGITS - 1 - exponents))
    values = (rounded * 10 ** (exponents + 1 - VECTOR_DIGITS)).astype(np.float32).astype(float)
    return row_signatures(replace(rows, values=values, schema=Schema()))


def unseen_labels(labels: Collection[float], classes: Collection[float], schema: Schema) -> Iterator[Note]:
    if unseen := set(labels).difference(classes):
        yield Note(
            Code.UNSEEN_LABELS,
            f"The model does not know the label {schema.class_text(min(unseen))}, so such rows count as wrong. "
            f"{list_labels(classes, schema)} If the file's are placeholders, ignore the score.",
        )


def unscored(line: int | None) -> Note:
    """`line` is the first without a label, or None if the labels look like ids."""
    cause = "the rows start with numbers that look like ids" if line is None else f"line {line} has no label"
    return Note(Code.UNSCORED, f"There is no score, because {cause}. For one, label every row.")


def partly_scored(unlabelled: int) -> Note:
    return Note(Code.UNSCORED, f"The score leaves out {counted(unlabelled, 'row')} without a label.")


def placeholder_labels() -> Note:
    return Note(Code.UNSCORED, "Rows without a label get the label 0, since svm-predict needs one. Ignore its score.")
