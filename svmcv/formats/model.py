"""svmcv's model file: LIBSVM's text, then a section with all else that predicting needs. See docs/formats.md."""

import json
import re
import zlib
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Column, ColumnType, Schema
from svmcv.errors import DataError
from svmcv.formats.garbled import with_names_repaired
from svmcv.formats.libsvm_model import LibsvmModel, libsvm_lines, parse_libsvm
from svmcv.formats.origin import Origin
from svmcv.formats.ranges import parse_ranges
from svmcv.formats.text import as_strings, display_name, read_bytes, unify_line_ends
from svmcv.learners.learner import Solution
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.threshold import Threshold
from svmcv.recipe.recipe import FittedRecipe

FORMAT_VERSION = 3
_SECTION = "svmcv-model"
# svm-predict stops at a word in the header that it does not know, and shows it.
_GUARD = "this_model_prepares_its_rows:_run_it_with_svmcv_predict"
_HEADER_START = 1000  # characters, within which nr_class stands
_CHUNK = 1 << 18
_LINE_COST = 8  # bytes for each character of the longest line, which lists what the recipe has learned
_TRAINING_FIELDS = ("c", "nu", "p", "tolerance", "shrinking", "probability", "weights", "balanced")


class Model(NamedTuple):
    """A trained SVM, with all that predicting needs. One from svm-train has only the first three fields."""

    svm: Svm
    solution: Solution
    vectors: Dataset  # prepared by the recipe
    version: int | None = None
    span: tuple[int, int] | None = None  # the training file's first and highest index
    recipe: FittedRecipe = FittedRecipe()
    schema: Schema = Schema()
    threshold: Threshold | None = None
    rows: int | None = None  # it was trained on; where this is known, so are all of the SVM's parameters
    origin: Origin | None = None

    @property
    def known_span(self) -> tuple[int, int]:
        """The training file's, or failing that the support vectors'."""
        return self.span or self.vectors.span

    @property
    def only_stores_probabilities(self) -> bool:
        """Whether any probabilities that it has are for show, because it was scored by its votes."""
        return self.rows is not None and self.svm.classifies and not self.svm.probability

    @property
    def needs_svmcv(self) -> bool:
        """Whether LIBSVM's text alone would give other predictions."""
        return bool(self.recipe or self.schema.columns or self.threshold)


def is_model(chunks: deque[str]) -> bool:
    return bool(chunks and re.match(r"\s*svm_type\s", chunks[0]))


def format_model(model: Model) -> str:
    opening, *rest = libsvm_lines(LibsvmModel(model.svm, model.solution, model.vectors))
    guard = f"{_GUARD}\n" if model.needs_svmcv else ""
    section = {
        "indices": model.known_span,
        "rows": model.rows,
        "training": {field: getattr(model.svm, field) for field in _TRAINING_FIELDS} if model.rows else None,
        "columns": [column.described() for column in model.schema.columns],
        "header": model.schema.has_header,
        "label": model.schema.label,
        "classes": model.schema.classes,
        "id": model.schema.id,
        "normal": model.schema.normal,
        "recipe": model.recipe.stored(),
        "threshold": model.threshold and model.threshold._asdict(),
        "origin": model.origin and model.origin._asdict(),
    }
    entries = (f"{key} {json.dumps(value, allow_nan=False)}\n" for key, value in section.items())
    pieces = [opening, guard, *rest, f"{_SECTION} {FORMAT_VERSION}\n", *entries]
    return "".join([*pieces, f"end {_checksum(pieces)}\n"])


def read_stored(path: str, memory: int) -> deque[str]:
    """A model or a range file, in chunks of whole lines. It takes less memory than the training that made it."""
    return deque(map(unify_line_ends, as_strings(read_bytes(path, memory, line_cost=_LINE_COST))))


def read_model(path: str, memory: int) -> Model:
    return model_from(read_stored(path, memory), display_name(path), memory)


def parse_model(text: str, name: str, memory: int) -> Model:
    return model_from(deque(re.findall(rf"(?s).{{1,{_CHUNK}}}[^\n]*\n?", text)), name, memory)


def model_from(chunks: deque[str], name: str, memory: int) -> Model:
    """Read a model. This uses up the `chunks`, so that the text and the support vectors are not held at once."""
    if not is_model(chunks):
        raise DataError(
            f"{name}: this is not a LIBSVM model. In predict, the model comes first: svmcv predict MODEL DATA."
        )
    try:
        return _parse(chunks, name, memory)
    except (ValueError, OverflowError, LookupError, TypeError) as error:
        raise DataError(f"{name}: the model is damaged or truncated: {error}. Copy or train it again.") from error


def _parse(chunks: deque[str], name: str, memory: int) -> Model:
    if (section := _take_section(chunks)) is None:
        # Version 1 announced a scaling by a space at the end of this one line.
        if _GUARD in chunks[0] or re.search(r"(?<! )\nnr_class \d+ \n", chunks[0][:_HEADER_START]):
            raise ValueError("its last section, which prepares the rows, is missing")
        return Model(*parse_libsvm(chunks, name, memory))
    if (version := re.match(r"\d+", section)) and int(version[0]) > FORMAT_VERSION:
        raise DataError(f"{name}: the model has format version {version[0]}, from a newer svmcv. Upgrade svmcv.")
    if not (found := re.fullmatch(r"(\d+)\s*\n(.*)end (\w{8})\s*", section, re.DOTALL)):
        raise ValueError("its last section is incomplete")
    if _checksum([*chunks, _SECTION, found[1], found[2]]) != found[3]:
        raise ValueError("its checksum does not match")
    chunks[0] = chunks[0].replace(_GUARD, "", 1)
    model = Model(*parse_libsvm(chunks, name, memory), version=int(found[1]))
    return _with_version_1(model, found[2], name) if model.version == 1 else _with_section(model, found[2])


def _take_section(chunks: deque[str]) -> str | None:
    """What follows the section's name. The chunks keep LIBSVM's text."""
    for number, chunk in enumerate(chunks):
        above, marker, start = f"\n{chunk}".partition(f"\n{_SECTION} ")
        if marker:
            rest = [chunks.pop() for _ in range(len(chunks) - number - 1)]
            chunks[-1] = f"{above[1:]}\n"
            return "".join([start, *reversed(rest)])
    return None


def _with_version_1(model: Model, section: str, name: str) -> Model:
    indices, _, ranges = section.partition("\n")
    first, last = map(int, indices.split()[1:])
    steps = [parse_ranges(ranges, name).scaling] if ranges.strip() else []
    return model._replace(span=(first, last), recipe=FittedRecipe.of(steps))


def _with_section(model: Model, section: str) -> Model:
    lines = (line.split(maxsplit=1) for line in section.split("\n") if line.strip())
    found: dict[str, Any] = {key: json.loads(value) for key, value in lines}
    svm = model.svm._replace(**(found["training"] or {}))
    schema = Schema(
        tuple(map(_column, found["columns"])),
        found["label"],
        tuple(found["classes"]),
        found["id"],
        normal=found["normal"],
        has_header=found["header"],
        durations_in_ticks=model.version == 2,
    )
    return model._replace(
        svm=svm._replace(weights=tuple((label, weight) for label, weight in svm.weights)),
        span=(found["indices"][0], found["indices"][1]),
        recipe=FittedRecipe.from_stored(found["recipe"]),
        schema=with_names_repaired(schema) if model.version == 2 else schema,
        threshold=found["threshold"] and Threshold(**found["threshold"]),
        rows=found["rows"],
        origin=Origin(**found["origin"]) if found.get("origin") else None,
    )


def _column(entry: dict[str, Any]) -> Column:
    """Version 2 has only the name and the categories."""
    if entry["categories"] is not None:
        return Column(entry["name"], ColumnType.CATEGORY, tuple(entry["categories"]))
    column_type = ColumnType(entry.get("type", ColumnType.NUMBER))
    return Column(entry["name"], column_type, unit=entry.get("unit"), date_order=entry.get("date_order"))


def _checksum(pieces: Iterable[str]) -> str:
    """Blind to white space, so that a change of line ends is no damage."""
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece.encode(errors="surrogateescape").translate(None, b" \t\n"), checksum)
    return f"{checksum:08x}"
