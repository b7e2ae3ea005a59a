"""Refuses data on which LIBSVM would give a plausible score for the wrong question."""

from collections.abc import Iterator

from svmcv.dataset.precomputed import kernel_rows, looks_precomputed
from svmcv.dataset.rows import Dataset
from svmcv.dataset.scaling import SCALING_BYTES, Scaling, measure_ranges
from svmcv.errors import DataError, UsageError
from svmcv.settings import Kernel, Setting
from svmcv.study import notes
from svmcv.study.metrics import list_labels
from svmcv.study.notes import Note
from svmcv.words import number_text, size_text

MAX_CLASSES = 1000
_DENSE_GROWTH = 10
_MAX_FILLED = 20_000_000


def rows_for(kernel: Kernel, data: Dataset, memory: int) -> Dataset:
    if kernel is Kernel.PRECOMPUTED:
        return kernel_rows(data, memory)
    if looks_precomputed(data):
        raise DataError(
            f"{data.name}, line {data.lines[0]}: '0:{number_text(data.values[0])}': the rows start with serial "
            "numbers, so this is a precomputed kernel. It needs -t 4, and cannot be scaled."
        )
    return data


def require_classes(data: Dataset) -> None:
    if len(data.not_classes):
        row = data.not_classes[0]
        raise DataError(
            f"{data.name}, line {data.lines[row]}: '{number_text(data.labels[row])}': a class label is a whole "
            "number within 32 bits. For regression use -s epsilon-svr."
        )


def suit_setting(setting: Setting, data: Dataset) -> Setting:
    """The setting with svm-train's default γ, once it is known to suit the data."""
    if not len(data.values):
        raise DataError(f"{data.name}: no row has a feature. Write each row as: label index:value index:value ...")
    if setting.svm_type.classifies:
        require_classes(data)
        if len(data.classes) == 1:
            raise DataError(
                f"{data.name}: every row has the label {number_text(data.labels[0])}, so there is only one class. "
                "Add rows of another, or look for outliers with -s one-class."
            )
        if len(data.classes) > MAX_CLASSES:
            raise DataError(
                f"{data.name}: {len(data.classes):,} classes are past the limit of {MAX_CLASSES:,}. "
                "For regression use -s epsilon-svr."
            )
    for label, _ in setting.weights:
        if label not in data.classes:
            raise UsageError(f"-w{label}: no row has the label {label}. {list_labels(data.classes)}")
    return setting._replace(gamma=setting.gamma or 1 / data.features)


def fills_in(scaling: Scaling, data: Dataset) -> Iterator[Note]:
    if (entries := scaling.entries(data)) > _DENSE_GROWTH * len(data.values) + 1000:
        yield notes.dense(len(data.values), entries)


def check_scaling(target: tuple[float, float], data: Dataset, memory: int) -> list[Note]:
    scaling = Scaling(measure_ranges(data), target)
    found, entries = list(fills_in(scaling, data)), scaling.entries(data)
    if found and (entries > _MAX_FILLED or entries * SCALING_BYTES > memory):
        remedy = "Use --scale-range 0,1, which keeps zeros" if target[0] else "Leave these features unscaled"
        raise DataError(
            f"{data.name}: this scaling would make the sparse rows dense, from {len(data.values):,} entries to "
            f"{entries:,}. {remedy}."
        )
    if entries * SCALING_BYTES > memory:
        raise DataError(
            f"{data.name}: scaling needs {size_text(entries * SCALING_BYTES)}, past the memory limit of "
            f"{size_text(memory)}. Raise --memory."
        )
    return found
