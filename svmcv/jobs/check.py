"""`check`: every faulty line of a file, and a description of the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, FeatureSet, Floats
from svmcv.data.labels import are_surely_classes, can_be_classes
from svmcv.data.schema import Column, ColumnType
from svmcv.data.summary import Summary
from svmcv.engine.workers.limits import local_machine
from svmcv.formats.fault import Fault, FaultGroups
from svmcv.formats.rows import open_rows, read_svmlight
from svmcv.formats.source import Source
from svmcv.formats.text import too_large
from svmcv.notes.data import about_reading, unscaled
from svmcv.notes.note import Note
from svmcv.notes.suitability import require_class_labels
from svmcv.recipe.scaler import Ranges, measure_ranges
from svmcv.settings import Kernel, SvmType
from svmcv.study.study import rows_for_kernel

if TYPE_CHECKING:
    from svmcv.formats.tables.table import Table

_FAULT_BYTES = 1000
_PART_VALUES = 1 << 16


class CheckRequest(NamedTuple):
    source: Source
    svm_type: SvmType | None = None
    kernel: Kernel | None = None
    memory: int | None = None


class CopyCount(NamedTuple):
    rows: int  # those whose features also stand in another row
    distinct: int  # the different sets of features among them


class ColumnSummary(NamedTuple):
    name: str
    role: str  # label, feature, id or unused; only the first two are described further
    column: Column | None = None
    missing: int | None = None
    range: tuple[float, float] | None = None  # of numbers or dates


class CheckResult(NamedTuple):
    data: Summary
    faults: Sequence[Fault]
    entries: int
    span: tuple[int, int]
    classes: dict[float, int] | None  # None where the labels are quantities
    label_range: tuple[float, float] | None
    ranges: Ranges
    copies: CopyCount
    columns: Sequence[ColumnSummary] | None  # a table's
    notes: tuple[Note, ...]

    @property
    def fault_groups(self) -> FaultGroups:
        groups = FaultGroups()
        for fault in self.faults:
            groups.add(fault)
        return groups

    @property
    def density(self) -> float | None:
        places = self.data.rows * self.data.features
        return self.entries / places if places else None


def check_file(request: CheckRequest) -> CheckResult:
    path = request.source.path
    svm_type = request.svm_type
    memory = local_machine(None, request.memory).memory
    faults: list[Fault] = []

    def keep(fault: Fault) -> None:
        faults.append(fault)
        if len(faults) * _FAULT_BYTES > memory:
            raise too_large(path, memory)

    opened = open_rows(request.source, memory)
    columns = None
    kernel_rows = request.kernel is Kernel.PRECOMPUTED
    if isinstance(opened, Iterator):
        data = read_svmlight(opened, path, memory, on_fault=keep)
        ranges = measure_ranges(data)
    else:
        data, columns = _read_table(opened, keep)
        places = data.places_of(ColumnType.NUMBER)
        ranges = Ranges(
            FeatureSet(places + 1),
            *np.array([columns[data.schema.columns[at].name].range for at in places]).reshape(-1, 2).T,
        )
    rows_for_kernel(data, request.kernel, memory)
    is_labelled = len(data) > 0 and not np.isnan(data.labels[0])
    if is_labelled and svm_type is not None and svm_type.classifies:
        require_class_labels(data)
    has_classes = is_labelled and (are_surely_classes(data) if columns and svm_type is None else can_be_classes(data))
    has_classes = has_classes and not (svm_type and svm_type.regresses)
    return CheckResult(
        Summary.of(data, has_classes=has_classes),
        sorted({(fault.line, fault.column): fault for fault in reversed(faults)}.values(), key=lambda each: each.line),
        len(data.values),
        data.span,
        data.classes if has_classes else None,
        (float(data.labels.min()), float(data.labels.max())) if is_labelled else None,
        ranges,
        _count_copies(data, kernel_rows),
        list(columns.values()) if columns else None,
        (*about_reading(data), *(() if kernel_rows or columns else unscaled(data, ranges))),
    )


def _read_table(opened: "Table", on_fault: Callable[[Fault], None]) -> tuple[Dataset, dict[str, ColumnSummary]]:
    """The rows that a run would learn from, and every column of the file by its name. No label is needed."""
    from svmcv.formats.tables.reader import read_table

    table = read_table(opened, need_label=False, on_fault=on_fault)
    data, schema = table.data, table.data.schema
    ids = {schema.id, *data.remarks.ids}
    columns = {name: ColumnSummary(name, "id" if name in ids else "unused") for name in table.names}
    columns |= _summaries("feature", schema.columns, data.table)
    if schema.label is None:
        return data, columns
    label = Column(schema.label, ColumnType.CATEGORY, schema.classes) if schema.classes else Column(schema.label)
    return data.without_unlabelled(), columns | _summaries("label", [label], data.labels[:, None])


def _summaries(role: str, columns: Sequence[Column], table: Floats) -> dict[str, ColumnSummary]:
    missing = np.zeros(len(columns), int)
    lows = np.full(len(columns), np.nan)
    highs = np.full(len(columns), np.nan)
    # numpy reduces along a row far faster than down a column.
    for part in np.array_split(table, 1 + table.size // _PART_VALUES):
        turned = part.T.copy() if len(part) > len(columns) else part.T
        missing += np.count_nonzero(np.isnan(turned), axis=1)
        lows = np.fmin(lows, np.fmin.reduce(turned, axis=1, initial=np.nan))
        highs = np.fmax(highs, np.fmax.reduce(turned, axis=1, initial=np.nan))
    ordered = (ColumnType.NUMBER, ColumnType.DATE)
    return {
        column.name: ColumnSummary(column.name, role, column, count, (low, high) if column.type in ordered else None)
        for column, count, low, high in zip(columns, missing.tolist(), lows.tolist(), highs.tolist(), strict=True)
    }


def _count_copies(data: Dataset, kernel_rows: bool) -> CopyCount:
    counts = np.unique(row_signatures(data, kernel_rows=kernel_rows), return_counts=True)[1]
    return CopyCount(int(counts[counts > 1].sum()), int(np.count_nonzero(counts > 1)))
