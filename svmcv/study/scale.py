"""The job of svm-scale: a file's rows, scaled by its own ranges or by stored ones."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from svmcv.dataset.reader import read_blocks, read_dataset
from svmcv.dataset.rows import Dataset
from svmcv.dataset.scaling import Interval, Scaling, measure_ranges, parse_ranges
from svmcv.dataset.text import display_name, read_text
from svmcv.dataset.writer import format_rows
from svmcv.errors import DataError
from svmcv.native.model_file import is_model, parse_model
from svmcv.settings import Kernel
from svmcv.study import notes
from svmcv.study.notes import Note
from svmcv.study.numbering import Numbering
from svmcv.study.suitability import fills_in, rows_for

_SVM_SCALE_DIGITS = 6
_EXACT_DIGITS = 17


class Scaled(NamedTuple):
    scaling: Scaling | None  # None for a model that was trained on unscaled rows
    text: Iterator[str]


def scale_afresh(
    path: str, target: Interval, label_target: Interval | None, memory: int, note: Callable[[Note], None]
) -> Scaled:
    data = rows_for(Kernel.RBF, read_dataset(path, memory), memory)
    labels = label_target and (label_target, (float(data.labels.min()), float(data.labels.max())))
    scaling = Scaling(measure_ranges(data), target, labels)
    if not len(scaling.features):
        cause = "it has only one row" if len(data) == 1 else "no feature varies"
        raise DataError(
            f"{data.name}: {cause}, so there are no ranges to scale by. Scale new rows by the training rows' ranges, "
            "with -r RANGES or -r MODEL."
        )
    return Scaled(scaling, _text([data], scaling, _SVM_SCALE_DIGITS, note))


def scale_as_stored(path: str, store: str, trusted: bool, memory: int, note: Callable[[Note], None]) -> Scaled:
    """`store` is a range file or a model. A model's rows keep every digit, to predict as `predict` does."""
    text, scaling = read_text(store, memory), None
    if is_model(text):
        model = parse_model(text, display_name(store), memory)
        scaling, digits = model.scaling, _EXACT_DIGITS
        numbering = Numbering.of_model(model, trusted=trusted)
    else:
        scaling, digits = parse_ranges(text, display_name(store)), _SVM_SCALE_DIGITS
        numbering = Numbering.of_ranges(scaling, trusted=trusted)

    def blocks() -> Iterator[Dataset]:
        for block in read_blocks(path, memory):
            numbering.add(block)
            yield block
        for found in numbering.notes(dropped=True) if scaling else ():
            note(found)

    return Scaled(scaling, _text(blocks(), scaling, digits, note))


def _text(
    blocks: Iterable[Dataset], scaling: Scaling | None, digits: int, note: Callable[[Note], None]
) -> Iterator[str]:
    for number, block in enumerate(blocks):
        if number == 0:
            for found in chain(notes.skipped_lines(block), fills_in(scaling, block) if scaling else ()):
                note(found)
        for part in scaling.blocks(block) if scaling else [block]:
            yield from format_rows(part, digits)
