"""Every faulty line of a file, and a description of the rest."""

from collections.abc import Sequence
from typing import NamedTuple

from svmcv.dataset.faults import Fault
from svmcv.dataset.reader import read_dataset
from svmcv.dataset.scaling import Ranges, measure_ranges
from svmcv.dataset.text import too_large
from svmcv.settings import Setting
from svmcv.study import notes
from svmcv.study.notes import Note
from svmcv.study.study import Summary, summarise
from svmcv.study.suitability import MAX_CLASSES, require_classes, rows_for

_FAULT_BYTES = 1000


class CheckResult(NamedTuple):
    data: Summary
    faults: Sequence[Fault]
    entries: int
    span: tuple[int, int]
    classes: dict[float, int] | None  # None where the labels look like quantities
    label_range: tuple[float, float] | None
    ranges: Ranges
    notes: Sequence[Note]

    @property
    def density(self) -> float | None:
        places = self.data.rows * self.data.features
        return self.entries / places if places else None


def check_file(path: str, setting: Setting, type_given: bool, memory: int) -> CheckResult:
    faults: list[Fault] = []

    def keep(fault: Fault) -> None:
        faults.append(fault)
        if len(faults) * _FAULT_BYTES > memory:
            raise too_large(path, memory)

    data = read_dataset(path, memory, on_fault=keep)
    rows_for(setting.kernel, data, memory)
    if type_given and setting.svm_type.classifies:
        require_classes(data)
    has_classes = not (setting.svm_type.regresses or len(data.not_classes)) and len(data.classes) <= MAX_CLASSES
    ranges = measure_ranges(data)
    return CheckResult(
        summarise(data, has_classes=has_classes),
        sorted({fault.line: fault for fault in reversed(faults)}.values()),
        len(data.values),
        data.span,
        data.classes if has_classes else None,
        (float(data.labels.min()), float(data.labels.max())) if len(data) else None,
        ranges,
        [*notes.skipped_lines(data), *notes.unscaled(data, setting, ranges)],
    )
