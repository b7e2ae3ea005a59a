"""Results as CSV or TSV: the JSON's main list, a line for each item."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from svmcv.report.documents import Document
from svmcv.report.text import plain
from svmcv.study.scores import Assessment
from svmcv.words import number_text

DELIMITERS = {"csv": ",", "tsv": "\t"}
_PIECE_ROWS = 10_000


def lines(rows: Iterable[Sequence[object]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(_field, row) for row in rows)
    return text.getvalue()


def document_lines(document: Document, delimiter: str) -> str:
    records = [_flat(record) for record in _records(document)]
    if not records:
        return ""
    columns = list(dict.fromkeys(key for record in records for key in record))
    return lines([columns, *([record.get(key) for key in columns] for record in records)], delimiter)


def prediction_lines(assessment: Assessment, path: str, repeated: bool) -> Iterator[str]:
    """The file of --predictions, a piece at a time."""
    delimiter, width = "\t" if path.lower().endswith(".tsv") else ",", 5 if repeated else 4
    yield lines([("row", "fold", "label", "prediction", "repeat")[:width]], delimiter)
    for table in assessment.predictions():
        for first in range(0, len(table), _PIECE_ROWS):
            yield lines(table[first : first + _PIECE_ROWS, :width].tolist(), delimiter)


def _records(document: Document) -> list[Document]:
    match document["command"]:
        case "check":
            return list(document["faults"] or document["ranges"])
        case "compare":
            return [model | _whole(document, "metric", "baseline") for model in document["models"]]
        case "grid":
            test = {"test": document["test"]["score"]} if "test" in document else {}
            whole, best = _whole(document, "metric", "baseline"), document["best"]
            return [
                cell | whole | {"best": cell == best} | (test if cell == best else {}) for cell in document["cells"]
            ]
    whole = {"pooled": document["score"]} | _whole(document, "mean", "std", "metric", "baseline", "optimism")
    return [fold | whole for fold in document["folds"]]


def _whole(document: Document, *keys: str) -> Document:
    return {key: document[key] for key in keys if key in document}


def _flat(record: Document) -> Document:
    folds = {f"fold{number}": score for number, score in enumerate(record.get("folds", ()), 1)}
    return {key: value for key, value in record.items() if key not in ("folds", "settings")} | folds


def _field(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        # A spreadsheet would run such text as a formula.
        return "'" * value.startswith(("=", "+", "-", "@")) + plain(value)
    return number_text(value) if isinstance(value, float) else value
