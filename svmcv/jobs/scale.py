"""`scale`: the job of svm-scale. It writes a file's rows, scaled by its own ranges or prepared as stored."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Schema
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import UsageError
from svmcv.formats.model import is_model, model_from, read_stored
from svmcv.formats.outputs import write_files
from svmcv.formats.ranges import RangeFile, format_ranges, parse_ranges
from svmcv.formats.rows import read_new_rows, read_rows
from svmcv.formats.source import Source
from svmcv.formats.svmlight.writer import format_rows
from svmcv.formats.text import display_name, whole_text
from svmcv.notes.data import about_reading, fills_in
from svmcv.notes.new_rows import placeholder_labels
from svmcv.notes.note import Note
from svmcv.notes.numbering import Numbering
from svmcv.notes.suitability import require_variation
from svmcv.recipe.recipe import FittedRecipe
from svmcv.recipe.scale import Interval, RangeScaling, ScaleToRange
from svmcv.study.study import rows_for_kernel

_SVM_SCALE_DIGITS = 6
_EXACT_DIGITS = 17  # a model's rows keep every digit, to predict as `predict` does


class ScaleRequest(NamedTuple):
    source: Source
    lower: float | None = None
    upper: float | None = None
    labels: Interval | None = None  # the labels' limits, if they are scaled too
    save: str | None = None
    restore: str | None = None  # a range file or a model
    trust_indices: bool = False
    memory: int | None = None

    def limits(self, default: ScaleToRange) -> ScaleToRange:
        return ScaleToRange(
            default.lower if self.lower is None else self.lower, default.upper if self.upper is None else self.upper
        )


class ScaleResult(NamedTuple):
    notes: tuple[Note, ...]


def scale_rows(request: ScaleRequest, on_note: Callable[[Note], None]) -> ScaleResult:
    """The rows go to stdout as they are ready."""
    memory = local_machine(None, request.memory).memory
    if request.restore and request.save:
        raise UsageError("-r cannot be combined with -s: the ranges are saved already.")
    if request.restore:
        return _as_stored(request, request.restore, memory, on_note)
    step = request.limits(ScaleToRange())
    for names, (lower, upper) in (("-l and -u", (step.lower, step.upper)), ("-y", request.labels or (0, 1))):
        if lower >= upper:
            raise UsageError(f"{names}: the lower limit, {lower:g}, must be below the upper, {upper:g}.")
    data = rows_for_kernel(read_rows(request.source, memory), None, memory)
    if data.schema.columns:
        raise UsageError("a table is prepared by a model's recipe. Train one, and give it with -r MODEL.")
    label_range = float(data.labels.min()), float(data.labels.max())
    ranges = RangeFile(step.fit(data), request.labels and (request.labels, label_range))
    require_variation(ranges.scaling, data)
    if request.save:
        write_files({request.save: format_ranges(ranges)})
    recipe = FittedRecipe.of([ranges.scaling])
    return ScaleResult(_write([ranges.scale_labels(data)], recipe, _SVM_SCALE_DIGITS, on_note))


def _as_stored(request: ScaleRequest, store: str, memory: int, on_note: Callable[[Note], None]) -> ScaleResult:
    chunks = read_stored(store, memory)
    ranges = None
    schema = Schema()
    if is_model(chunks):
        model = model_from(chunks, display_name(store), memory)
        schema = model.schema
        recipe = model.recipe
        numbering = Numbering.of_model(model, trusted=request.trust_indices)
    else:
        ranges = parse_ranges(whole_text(chunks, store, memory), display_name(store))
        recipe = FittedRecipe.of([ranges.scaling])
        numbering = Numbering.of_ranges(ranges.scaling, trusted=request.trust_indices)
    if not _agrees_with_stored(request, recipe.find(RangeScaling), ranges):
        raise UsageError(f"-l, -u or -y differs from the limits stored in {store}. With -r, leave them out.")

    def blocks() -> Iterator[Dataset]:
        for block in read_new_rows(request.source, schema, memory):
            block = block.with_normal(schema.normal)
            numbering.add(block)
            if schema.columns:
                if np.isnan(block.labels).any():
                    on_note(placeholder_labels())
                block = replace(block, labels=np.nan_to_num(block.labels), ids=None)
            yield ranges.scale_labels(block) if ranges else block

    notes = _write(blocks(), recipe, _SVM_SCALE_DIGITS if ranges else _EXACT_DIGITS, on_note)
    return ScaleResult((*notes, *(numbering.notes(dropped=True) if recipe.for_features else ())))


def _agrees_with_stored(request: ScaleRequest, scaling: RangeScaling | None, ranges: RangeFile | None) -> bool:
    """Whether the limits that were given, if any, are the stored ones."""
    label_limits = ranges.labels[0] if ranges and ranges.labels else None
    if request.labels is not None and request.labels != label_limits:
        return False
    if scaling is None:
        return request.lower is None and request.upper is None
    return request.limits(scaling.step) == scaling.step


def _write(
    blocks: Iterable[Dataset], recipe: FittedRecipe, digits: int, on_note: Callable[[Note], None]
) -> tuple[Note, ...]:
    notes: tuple[Note, ...] = ()
    for number, block in enumerate(blocks):
        if number == 0:
            scaling = None if block.schema.columns else recipe.find(RangeScaling)
            notes = (*about_reading(block), *(fills_in(scaling, block) if scaling else ()))
            for note in notes:
                on_note(note)
        write_files({"-": (text for part in recipe.blocks(block) for text in format_rows(part, digits))})
    return notes
