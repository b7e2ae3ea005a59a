"""svmcv's model file: LIBSVM's text, then a section with all else that predicting needs. See docs/formats.md."""

import json
import re
import zlib
from typing import Any, NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.data.schema import Column, Schema
from svmcv.errors import DataError
from svmcv.formats.libsvm_model import LibsvmModel, libsvm_lines, parse_libsvm
from svmcv.formats.ranges import parse_ranges
from svmcv.formats.text import display_name, read_text
from svmcv.learners.learner import Solution
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.threshold import Threshold
from svmcv.recipe.recipe import FittedRecipe

FORMAT_VERSION = 2
_SECTION = "svmcv-model"
# svm-predict stops at a word in the header that it does not know, and shows it.
_GUARD = "this_model_prepares_its_rows:_run_it_with_svmcv_predict"
_HEADER_START = 1000  # characters, within which nr_class stands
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

    @property
    def known_span(self) -> tuple[int, int]:
        """The training file's, or failing that the support vectors'."""
        return self.span or self.vectors.span

    @property
    def needs_svmcv(self) -> bool:
        """Whether LIBSVM's text alone would give other predictions."""
        return bool(self.recipe or self.schema.columns or self.threshold)


def is_model(text: str) -> bool:
    return bool(re.match(r"\s*svm_type\s", text))


def format_model(model: Model) -> str:
    opening, *rest = libsvm_lines(LibsvmModel(model.svm, model.solution, model.vectors))
    guard = f"{_GUARD}\n" if model.needs_svmcv else ""
    section = {
        "indices": model.known_span,
        "rows": model.rows,
        "training": {field: getattr(model.svm, field) for field in _TRAINING_FIELDS} if model.rows else None,
        "columns": [column._asdict() for column in model.schema.columns],
        "header": model.schema.has_header,
        "label": model.schema.label,
        "classes": model.schema.classes,
        "id": model.schema.id,
        "normal": model.schema.normal,
        "recipe": model.recipe.stored(),
        "threshold": model.threshold and model.threshold._asdict(),
    }
    entries = (f"{key} {json.dumps(value, allow_nan=False)}\n" for key, value in section.items())
    text = "".join([opening, guard, *rest, f"{_SECTION} {FORMAT_VERSION}\n", *entries])
    return f"{text}end {_checksum(text)}\n"


def read_model(path: str, memory: int) -> Model:
    return parse_model(read_text(path, memory), display_name(path), memory)


def parse_model(text: str, name: str, memory: int) -> Model:
    if not is_model(text):
        raise DataError(
            f"{name}: this is not a LIBSVM model. In predict, the model comes first: svmcv predict MODEL DATA."
        )
    try:
        return _parse(text, name, memory)
    except (ValueError, OverflowError, LookupError, TypeError) as error:
        raise DataError(f"{name}: the model is damaged or truncated: {error}. Copy or train it again.") from error


def _parse(text: str, name: str, memory: int) -> Model:
    libsvm_text, marker, section = text.partition(f"\n{_SECTION} ")
    if not marker:
        # Version 1 announced a scaling by a space at the end of this one line.
        if _GUARD in text or re.search(r"(?<! )\nnr_class \d+ \n", text[:_HEADER_START]):
            raise ValueError("its last section, which prepares the rows, is missing")
        return Model(*parse_libsvm(text, name, memory))
    if (version := re.match(r"\d+", section)) and int(version[0]) > FORMAT_VERSION:
        raise DataError(f"{name}: the model has format version {version[0]}, from a newer svmcv. Upgrade svmcv.")
    if not (found := re.fullmatch(r"(\d+)\s*\n(.*)end (\w{8})\s*", section, re.DOTALL)):
        raise ValueError("its last section is incomplete")
    if _checksum(text[: text.rindex("end ")]) != found[3]:
        raise ValueError("its checksum does not match")
    model = Model(*parse_libsvm(libsvm_text.replace(_GUARD, "", 1) + "\n", name, memory), version=int(found[1]))
    return _with_version_1(model, found[2], name) if model.version == 1 else _with_version_2(model, found[2])


def _with_version_1(model: Model, section: str, name: str) -> Model:
    indices, _, ranges = section.partition("\n")
    first, last = map(int, indices.split()[1:])
    steps = [parse_ranges(ranges, name).scaling] if ranges.strip() else []
    return model._replace(span=(first, last), recipe=FittedRecipe.of(steps))


def _with_version_2(model: Model, section: str) -> Model:
    lines = (line.split(maxsplit=1) for line in section.split("\n") if line.strip())
    found: dict[str, Any] = {key: json.loads(value) for key, value in lines}
    columns = tuple(
        Column(entry["name"], None if entry["categories"] is None else tuple(entry["categories"]))
        for entry in found["columns"]
    )
    svm = model.svm._replace(**(found["training"] or {}))
    return model._replace(
        svm=svm._replace(weights=tuple((label, weight) for label, weight in svm.weights)),
        span=(found["indices"][0], found["indices"][1]),
        recipe=FittedRecipe.from_stored(found["recipe"]),
        schema=Schema(
            columns,
            found["label"],
            tuple(found["classes"]),
            found["id"],
            normal=found["normal"],
            has_header=found["header"],
        ),
        threshold=found["threshold"] and Threshold(**found["threshold"]),
        rows=found["rows"],
    )


def _checksum(text: str) -> str:
    """Blind to white space, so that a change of line ends is no damage."""
    squeezed = text.encode(errors="surrogateescape").translate(None, b" \t\n")
    return f"{zlib.crc32(squeezed):08x}"
