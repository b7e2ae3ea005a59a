"""LIBSVM's model file, with svmcv's section after the support vectors. docs/formats.md describes both."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcv.dataset.parser import Parser
from svmcv.dataset.reader import join_blocks
from svmcv.dataset.rows import MAX_INDEX, Dataset, Floats, Ints
from svmcv.dataset.scaling import Scaling, format_ranges, parse_ranges
from svmcv.dataset.text import display_name, read_text
from svmcv.dataset.writer import format_rows
from svmcv.errors import DataError
from svmcv.native.solver import DENSITY_MARKS, Solution
from svmcv.settings import Kernel, Setting, SvmType

FORMAT_VERSION = 1
_SECTION = "svmcv-model"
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


class Model(NamedTuple):
    setting: Setting
    solution: Solution
    vectors: Dataset
    scaling: Scaling | None
    span: tuple[int, int] | None  # the training file's; svm-train does not record it

    @property
    def known_span(self) -> tuple[int, int]:
        """The training file's, or failing that the support vectors'."""
        return self.span or self.vectors.span


def is_model(text: str) -> bool:
    return bool(re.match(r"\s*svm_type\s", text))


def format_model(model: Model) -> str:
    text = "".join(_model_lines(model))
    return f"{text}end {_checksum(text)}\n"


def _model_lines(model: Model) -> Iterator[str]:
    setting, solution, vectors = model.setting, model.solution, model.vectors
    yield f"svm_type {setting.svm_type.name.lower()}\nkernel_type {setting.kernel.name.lower()}\n"
    yield from (f"{key} {getattr(setting, key):.17g}\n" for key in _KERNEL_FIELDS if setting.uses(key))
    # The space, which LIBSVM skips, says that a scaling follows: a copy cut off before it is then caught.
    yield f"nr_class {len(solution.coefficients) + 1}{' ' if model.scaling else ''}\n"
    yield f"total_sv {len(vectors)}\n"
    for key, field in _ARRAYS.items():
        if len(values := getattr(solution, field)):
            yield key + " %.17g" * len(values) % tuple(values) + "\n"
    yield "SV\n"
    head = "%.17g " * len(solution.coefficients)
    yield from format_rows(vectors, 8, (head % tuple(column.tolist()) for column in solution.coefficients.T))
    yield f"{_SECTION} {FORMAT_VERSION}\n"
    yield "indices {} {}\n".format(*model.known_span)
    if model.scaling:
        yield from format_ranges(model.scaling)


def read_model(path: str, memory: int) -> Model:
    return parse_model(read_text(path, memory), display_name(path), memory)


def parse_model(text: str, name: str, memory: int) -> Model:
    if not is_model(text):
        raise DataError(f"{name}: this is not a LIBSVM model. The model comes first: svmcv predict MODEL DATA.")
    try:
        return _parse(text, name, memory)
    except (ValueError, OverflowError) as error:
        raise DataError(f"{name}: the model is damaged or truncated: {error}. Copy or train it again.") from error


def _parse(text: str, name: str, memory: int) -> Model:
    parts = re.split(r"\nSV\b[^\n]*\n", text, maxsplit=1)
    _require(len(parts) == 2, "it has no SV line")
    body, marker, section = f"\n{parts[1]}".partition(f"\n{_SECTION} ")
    span, scaling = _parse_section(text, section, name) if marker else (None, None)
    # An editor that pads lines pads them all, so only a space that stands on this line alone promises a scaling.
    promised = re.search(r"(?<! )\nnr_class \d+ \n", parts[0])
    _require(bool(marker) or not promised, "its scaling is missing")

    header = _Header(parts[0])
    setting = Setting(SvmType[header.choice("svm_type", SvmType)], Kernel[header.choice("kernel_type", Kernel)])
    setting = setting._replace(
        degree=int(header.integers("degree", 1)[0]) if setting.uses("degree") else 0,
        gamma=float(header.floats("gamma", 1)[0]) if setting.uses("gamma") else 0,
        coef0=float(header.floats("coef0", 1)[0]) if setting.uses("coef0") else 0,
    )
    classifies = setting.svm_type.classifies
    classes, total = int(header.integers("nr_class", 1)[0]), int(header.integers("total_sv", 1)[0])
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
    coefficients, vectors = _parse_vectors(body, total, classes - 1, name, memory)
    if not marker and not text.endswith("\n"):
        _require(not _is_cut_short(text, vectors), "its last line is cut short")
    if setting.kernel is Kernel.PRECOMPUTED:
        serials = vectors.values
        whole = (vectors.sizes == 1).all() and not vectors.indices.any() and not (serials % 1).any()
        _require(bool(whole and ((serials >= 1) & (serials <= MAX_INDEX)).all()), "a serial number is wrong")
    return Model(setting, Solution(coefficients, rho, labels, class_sizes, *estimates), vectors, scaling, span)


def _is_cut_short(text: str, vectors: Dataset) -> bool:
    """For a model without its last newline, which an editor may have dropped: whether more than that is missing."""
    if not len(vectors) or not vectors.sizes[-1] or not text.rstrip()[-1].isdigit():
        return True
    *others, last = vectors.indices[vectors.starts[1:][vectors.sizes > 0] - 1].tolist()
    return len(set(others)) == 1 and last < others[0]


def _parse_section(text: str, section: str, name: str) -> tuple[tuple[int, int], Scaling | None]:
    if (version := re.match(r"\d+", section)) and int(version[0]) > FORMAT_VERSION:
        raise DataError(f"{name}: the model has format version {version[0]}, from a newer svmcv. Upgrade svmcv.")
    found = re.fullmatch(r"\d+\s*\nindices (\d+) (\d+)\s*\n(.*)end (\w{8})\s*", section, re.DOTALL)
    if not found:
        raise ValueError("its last section is incomplete")
    _require(_checksum(text[: text.rindex("end ")]) == found[4], "its checksum does not match")
    return (int(found[1]), int(found[2])), parse_ranges(found[3], name) if found[3].strip() else None


def _parse_vectors(body: str, total: int, width: int, name: str, memory: int) -> tuple[Floats, Dataset]:
    lines = [words for line in body.split("\n") if (words := line.split(maxsplit=width))]
    _require(len(lines) >= total, f"it has {len(lines):,} of its {total:,} support vectors")
    _require(len(lines) == total or ":" not in lines[total][-1], "it has more support vectors than total_sv")
    del lines[total:]
    _require(all(len(words) >= width for words in lines), "a support vector lacks coefficients")
    coefficients = _finite([word for words in lines for word in words[:width]], "a coefficient")
    step = max(1, total * (1 << 18) // len(body or " "))
    chunks = (
        "".join(f"0 {''.join(words[width:])}\n" for words in lines[first : first + step])
        for first in range(0, total, step)
    )
    parser = Parser(name, on_fault=lambda fault: _require(False, f"a support vector holds '{fault.token}'"))
    vectors = join_blocks(parser.parse(chunks) if total else (), name, memory)
    _require(len(vectors) == total, "a support vector cannot be read")
    return np.ascontiguousarray(coefficients.reshape(total, width).T), vectors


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


def _checksum(text: str) -> str:
    """Blind to white space, so that a change of line ends is no damage."""
    squeezed = text.encode(errors="surrogateescape").translate(None, b" \t\n")
    return f"{zlib.crc32(squeezed):08x}"
