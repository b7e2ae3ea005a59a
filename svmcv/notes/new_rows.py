"""Remarks on rows that a model is applied to."""

from collections.abc import Collection, Iterator

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Schema
from svmcv.formats.model import Model
from svmcv.notes.note import Code, Note
from svmcv.recipe.scale import Scaling, measure_ranges
from svmcv.scoring.scorer import list_labels
from svmcv.settings import Kernel
from svmcv.words import counted

_SAMPLE = 1 << 16
_FEWEST_VECTORS = 5


def out_of_range(model: Model, rows: Dataset) -> Iterator[Note]:
    """`rows` are the first of their file, as they were read."""
    if model.svm.kernel is Kernel.PRECOMPUTED or len(model.vectors) < _FEWEST_VECTORS:
        return
    if model.schema.columns:
        yield from _columns_out_of_range(model, rows.take(slice(0, _SAMPLE // len(model.schema.columns) + 1)))
        return
    if scaling := model.recipe.find(Scaling):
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
    if not (scaling := model.recipe.find(Scaling)) or len(rows) < _FEWEST_VECTORS:
        return
    prepared, (lower, upper) = model.recipe.apply(rows), scaling.target
    far = prepared.indices[np.abs(prepared.values - (lower + upper) / 2) > 1.5 * (upper - lower)]
    if len(far) and (counts := np.bincount(far)).max() > len(rows) / 2:
        name = model.recipe.feature_names(model.schema)(int(counts.argmax()))
        yield Note(
            Code.OUT_OF_RANGE, f"Most values of {name} lie far outside the training rows' range. Check its units."
        )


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
