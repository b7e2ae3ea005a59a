"""`check`: every faulty line of a file, and a description of the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset
from svmcv.data.labels import can_be_classes
from svmcv.engine.workers.limits import local_machine
from svmcv.formats.source import Source
from svmcv.formats.svmlight.faults import Fault
from svmcv.formats.svmlight.reader import read_dataset
from svmcv.formats.text import too_large
from svmcv.jobs.run import Summary
from svmcv.jobs.setup import fit_for_kernel
from svmcv.notes.data import skipped_lines, unscaled
from svmcv.notes.note import Note
from svmcv.notes.suitability import require_class_labels
from svmcv.recipe.scale import Ranges, measure_ranges
from svmcv.settings import Kernel, SvmType

_FAULT_BYTES = 1000


class CheckRequest(NamedTuple):
    source: Source
    svm_type: SvmType | None = None
    kernel: Kernel | None = None
    memory: int | None = None


class CopyCount(NamedTuple):
    rows: int  # those whose features also stand in another row
    distinct: int  # the different sets of features among them


class CheckResult(NamedTuple):
    data: Summary
    faults: Sequence[Fault]
    entries: int
    span: tuple[int, int]
    classes: dict[float, int] | None  # None where the labels are quantities
    label_range: tuple[float, float] | None
    ranges: Ranges
    copies: CopyCount
    notes: tuple[Note, ...]

    @property
    def density(self) -> float | None:
        places = self.data.rows * self.data.features
        return self.entries / places if places else None


def check_file(request: CheckRequest) -> CheckResult:
    path, svm_type, memory = request.source.path, request.svm_type, local_machine(None, request.memory).memory
    faults: list[Fault] = []

    def keep(fault: Fault) -> None:
        faults.append(fault)
        if len(faults) * _FAULT_BYTES > memory:
            raise too_large(path, memory)

    data = read_dataset(path, memory, on_fault=keep)
    fit_for_kernel(data, request.kernel, memory)
    if svm_type is not None and svm_type.classifies:
        require_class_labels(data)
    has_classes = can_be_classes(data) and not (svm_type and svm_type.regresses)
    ranges, kernel_rows = measure_ranges(data), request.kernel is Kernel.PRECOMPUTED
    return CheckResult(
        Summary.of(data, has_classes=has_classes),
        sorted({fault.line: fault for fault in reversed(faults)}.values()),
        len(data.values),
        data.span,
        data.classes if has_classes else None,
        (float(data.labels.min()), float(data.labels.max())) if len(data) else None,
        ranges,
        _count_copies(data, kernel_rows),
        (*skipped_lines(data), *(() if kernel_rows else unscaled(data, ranges))),
    )


def _count_copies(data: Dataset, kernel_rows: bool) -> CopyCount:
    counts = np.unique(row_signatures(data, kernel_rows=kernel_rows), return_counts=True)[1]
    return CopyCount(int(counts[counts > 1].sum()), int(np.count_nonzero(counts > 1)))
