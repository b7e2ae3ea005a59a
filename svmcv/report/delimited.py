"""Results as CSV or TSV: the JSON's main list, a line for each item."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Floats
from svmcv.data.schema import Schema
from svmcv.learners.learner import Predictions
from svmcv.report.documents import Document
from svmcv.resampling.run import Run
from svmcv.scoring.assessment import Assessment
from svmcv.words import number_text, plain, without_formula

Records = Sequence[Document]
DELIMITERS = {"csv": ",", "tsv": "\t"}
_PIECE_ROWS = 10_000


def lines(rows: Iterable[Sequence[object]], delimiter: str) -> str:
    import csv

    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(_field, row) for row in rows)
    return text.getvalue()


def record_lines(items: Records, delimiter: str) -> str:
    records = [_flat(item) for item in items]
    if not records:
        return ""
    columns = list(dict.fromkeys(key for record in records for key in record))
    return lines([columns, *([record.get(key) for key in columns] for record in records)], delimiter)


def prediction_lines(assessment: Assessment, run: Run, path: str) -> Iterator[str]:
    """The file of --predictions, a piece at a time: each repeat's rows, in the order of the data."""
    delimiter = "\t" if path.lower().endswith(".tsv") else ","
    repeated = assessment.tested[-1].repeat > 1
    data = run.study.data
    schema = run.study.data.schema
    numbers = run.study.data.row_numbers
    shown = assessment.scorer.shown
    for repeat, group in groupby(assessment.tested, lambda fold: fold.repeat):
        folds = list(group)
        rows = np.concatenate([f.rows for f in folds])
        predictions = Predictions.join([f.predictions for f in folds])
        columns: dict[str, NDArray[Any]] = {
            "row": numbers[rows],
            "fold": np.repeat([fold.fold for fold in folds], [len(fold.rows) for fold in folds]),
            "label": named(np.concatenate([fold.labels for fold in folds]), schema),
            "prediction": named(predictions.labels, schema),
        }
        if repeated:
            columns["repeat"] = np.full(len(rows), repeat)
        if shown.decisions:
            columns["decision"] = predictions.decisions[:, 0]
        for place, label in enumerate(shown.probabilities):
            columns[f"probability_{schema.class_text(label)}"] = predictions.probabilities[:, place]
        if run.fold_names:
            columns["group"] = np.array(run.fold_names, object)[columns["fold"] - 1]
        if data.ids is not None:
            columns["id"] = data.ids[rows]
        if repeat == 1:
            yield lines([list(columns)], delimiter)
        for piece in np.array_split(np.argsort(rows), 1 + len(rows) // _PIECE_ROWS):
            yield lines(zip(*(column[piece].tolist() for column in columns.values()), strict=True), delimiter)


def named(labels: Floats, schema: Schema) -> NDArray[Any]:
    """Labels as the user wrote them."""
    if not schema.classes:
        return labels
    distinct, places = np.unique(labels, return_inverse=True)
    return np.array(list(map(schema.class_name, distinct.tolist())), object)[places]


def whole_run(document: Document, *keys: str) -> Document:
    """The figures of the whole run, which repeat on each line."""
    return {key: document[key] for key in keys if key in document}


def _flat(record: Document) -> Document:
    folds = {f"fold{number}": score for number, score in enumerate(record.get("folds", ()), 1)}
    return {
        key: value for key, value in record.items() if not isinstance(value, list | dict) and key != "settings"
    } | folds


def as_text(text: str) -> str:
    """The text in a form that neither a terminal nor a spreadsheet would run."""
    could_run = text.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{plain(text)}" if could_run else plain(text)


def as_plain_line(text: str) -> str:
    """A name as one line for a pipe. A harmless one such as -ve stays as it is."""
    return plain(without_formula(text))


def _field(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else number_text(value)
    return value
