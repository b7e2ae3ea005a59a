"""LIBSVM's own model text: a header, and a line for each support vector. model.py adds what svmcv knows."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import MAX_INDEX, Dataset, Floats, Ints
from svmcv.formats.blocks import join_blocks
from svmcv.formats.svmlight.parser import Parser
from svmcv.formats.svmlight.writer import format_rows
from svmcv.learners.learner import Solution
from svmcv.learners.libsvm.calls import DENSITY_MARKS
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType

VECTOR_DIGITS = 8
_KERNEL_FIELDS = ("degree", "gamma", "coef0")
_ARRAYS = {
    "rho": "rho",
    "label": "labels",
    "probA": "prob_a",
    "probB": "prob_b",
    "prob_density_marks": "density_marks",
    "nr_sv": "class_sizes",
}
_KEYS = {"svm_type", "kernel_type", "nr_class", "total_sv", *_KERNEL_FIELDS, *_ARRAYS}


class LibsvmModel(NamedTuple):
    svm: Svm  # the file has only its type and its kernel
    solution: Solution
    vectors: Dataset


def libsvm_lines(model: LibsvmModel) -> Iterator[str]:
    svm, solution, vectors = model
    yield f"svm_type {svm.svm_type.name.lower()}\nkernel_type {svm.kernel.name.lower()}\n"
    yield from (f"{key} {getattr(svm, key):.17g}\n" for key in _KERNEL_FIELDS if svm.uses(key))
    yield f"nr_class {len(solution.coefficients) + 1}\ntotal_sv {len(vectors)}\n"
    for key, field in _ARRAYS.items():
        if len(values := getattr(solution, field)):
            yield key + " %.17g" * len(values) % tuple(values) + "\n"
    yield "SV\n"
    head = "%.17g " * len(solution.coefficients)
    heads = (head % tuple(column.tolist()) for column in solution.coefficients.T)
    yield from format_rows(vectors, VECTOR_DIGITS, heads)


def parse_libsvm(chunks: deque[str], name: str, memory: int) -> LibsvmModel:
    """Read LIBSVM's model from `chunks` of whole lines, and free them. A damaged text raises ValueError."""
    ending = chunks[-1][-100:]
    header = _Header(_take_header(chunks))
    svm = Svm(SvmType[header.choice("svm_type", SvmType)], Kernel[header.choice("kernel_type", Kernel)])
    svm = svm._replace(
        degree=int(header.integers("degree", 1)[0]) if svm.uses("degree") else 0,
        gamma=float(header.floats("gamma", 1)[0]) if svm.uses("gamma") else 0,
        coef0=float(header.floats("coef0", 1)[0]) if svm.uses("coef0") else 0,
    )
    classifies = svm.svm_type.classifies
    classes = int(header.integers("nr_class", 1)[0])
    total = int(header.integers("total_sv", 1)[0])
    _require(classes >= 1 if classifies else classes == 2, "nr_class is impossible")
    pairs = classes * (classes - 1) // 2
    rho = header.floats("rho", pairs)
    labels = header.integers("label", classes if classifies else 0, lowest=-MAX_INDEX - 1)
    class_sizes = header.integers("nr_sv", classes if classifies else 0)
    _require(not classifies or class_sizes.sum() == total, "nr_sv does not add up to total_sv")
    estimates = [
        header.floats(key, count if key in header.lines else 0)
        for key, count in (("probA", pairs), ("probB", pairs), ("prob_density_marks", DENSITY_MARKS))
    ]
    coefficients, vectors = _parse_vectors(chunks, total, classes - 1, name, memory)
    if not ending.endswith("\n"):
        _require(not _is_cut_short(ending, vectors), "its last line is cut short")
    if svm.kernel is Kernel.PRECOMPUTED:
        serials = vectors.values
        whole = (vectors.sizes == 1).all() and not vectors.indices.any() and not (serials % 1).any()
        _require(bool(whole and ((serials >= 1) & (serials <= MAX_INDEX)).all()), "a serial number is wrong")
    return LibsvmModel(svm, Solution(coefficients, rho, labels, class_sizes, *estimates), vectors)


def _take_header(chunks: deque[str]) -> str:
    """All that stands above the line SV. The chunks keep what is below it."""
    taken = []
    while chunks:
        above, *below = re.split(r"(?m)^SV\b[^\n]*\n", chunks.popleft(), maxsplit=1)
        taken.append(above)
        if below:
            chunks.appendleft(below[0])
            return "".join(taken)
    raise ValueError("it has no SV line")


def _is_cut_short(ending: str, vectors: Dataset) -> bool:
    """Whether a model lacks more than its last newline, which an editor may have dropped."""
    if not len(vectors) or not vectors.sizes[-1] or not ending.rstrip()[-1:].isdigit():
        return True
    *others, last = vectors.indices[vectors.starts[1:][vectors.sizes > 0] - 1].tolist()
    return len(set(others)) == 1 and last < others[0]


def _parse_vectors(chunks: deque[str], total: int, width: int, name: str, memory: int) -> tuple[Floats, Dataset]:
    coefficients = [np.zeros((width, 0))]

    def entries() -> Iterator[str]:
        """The lines as svmlight rows, with their coefficients put aside."""
        missing = total
        while chunks:
            lines = [words for line in chunks.popleft().split("\n") if (words := line.split(maxsplit=width))]
            if len(lines) > missing:
                _require(":" not in lines[missing][-1], "it has more support vectors than total_sv")
                del lines[missing:]
                chunks.clear()
            missing -= len(lines)
            _require(all(len(words) >= width for words in lines), "a support vector lacks coefficients")
            found = _finite([word for words in lines for word in words[:width]], "a coefficient")
            coefficients.append(found.reshape(len(lines), width).T)
            yield "".join(f"0 {''.join(words[width:])}\n" for words in lines)
        _require(not missing, f"it has {total - missing:,} of its {total:,} support vectors")

    parser = Parser(name, on_fault=lambda fault: _require(False, f"a support vector holds '{fault.token}'"))
    _require(bool(total) or not any(entries()), "it has more support vectors than total_sv")
    vectors = join_blocks(parser.parse(entries()) if total else (), name, memory)
    _require(len(vectors) == total, "a support vector cannot be read")
    return np.ascontiguousarray(np.concatenate(coefficients, axis=1)), vectors


class _Header:
    def __init__(self, text: str) -> None:
        self.lines = {words[0]: words[1:] for line in text.split("\n") if (words := line.split())}
        for key in self.lines:
            _require(key in _KEYS, f"'{key[:40]}' is not a model keyword")

    def choice(self, key: str, choices: type[SvmType | Kernel]) -> str:
        word = " ".join(self.lines.get(key, [])).upper()
        _require(word in choices.__members__, f"{key} is missing or unknown")
        return word

    def floats(self, key: str, count: int) -> Floats:
        words = self.lines.get(key, [])
        _require(len(words) == count, f"{key} has {len(words):,} numbers, not {count:,}")
        return _finite(words, key)

    def integers(self, key: str, count: int, lowest: int = 0) -> Ints:
        values = self.floats(key, count)
        _require(bool(((values % 1 == 0) & (values >= lowest) & (values <= MAX_INDEX)).all()), f"{key} is wrong")
        return values.astype(np.int64)


def _finite(words: list[str], what: str) -> Floats:
    try:
        values = np.array(words, np.float64)
    except ValueError:
        values = np.array([np.nan])
    _require(bool(np.isfinite(values).all()), f"{what} is not a finite number")
    return values


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
