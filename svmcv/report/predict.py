"""The output of `predict`, written as the blocks come."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from itertools import combinations
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.data.schema import NORMAL, OUTLIER
from svmcv.jobs.predict import PredictionShape, PredictResult
from svmcv.learners.learner import Predictions
from svmcv.report import classic, documents
from svmcv.report.delimited import DELIMITERS, as_plain_line, lines, named
from svmcv.report.documents import Document
from svmcv.report.streams import write_data_as_utf8
from svmcv.report.text import score_text
from svmcv.scoring.metrics import R2
from svmcv.settings import SvmType
from svmcv.words import plain


class PredictionWriter:
    """Nothing is written until the first block has passed its checks."""

    def __init__(self, form: str, *, with_ids: bool) -> None:
        """CSV and JSON always carry a table's ids. Plain lines do so only `with_ids`."""
        write_data_as_utf8()
        self._form = form
        self._with_ids = with_ids
        self._is_first = True
        # In JSON, the lists that follow the predictions wait in temporary files, so that memory stays flat.
        self._spools: dict[str, IO[str]] = {}

    def write(self, shape: PredictionShape, rows: Dataset, found: Predictions) -> None:
        if self._form == "json":
            sys.stdout.writelines(self._json(shape, rows, found))
        elif self._form in DELIMITERS:
            sys.stdout.writelines(self._delimited(shape, rows, found))
        else:
            sys.stdout.writelines(self._plain(shape, rows, found))
        sys.stdout.flush()
        self._is_first = False

    def finish(self, result: PredictResult, *, confusion: bool) -> None:
        if self._form != "json":
            return
        for key, spool in self._spools.items():
            sys.stdout.write(f'], "{key}": [')
            with spool:
                spool.seek(0)
                shutil.copyfileobj(spool, sys.stdout)
        sys.stdout.write("], " + json.dumps(_closing(result, confusion=confusion)).removeprefix("{") + "\n")
        sys.stdout.flush()

    def _plain(self, shape: PredictionShape, rows: Dataset, found: Predictions) -> Iterator[str]:
        """The predictions as svm-predict writes them."""
        if self._is_first and shape.probabilities:
            names = " ".join(plain(shape.schema.class_text(label)) for label in shape.classes)
            kinds = " ".join(NORMAL if label > 0 else OUTLIER for label in shape.classes)
            yield f"label {kinds}\n" if shape.svm_type is SvmType.ONE_CLASS else f"labels {names}\n"
        details = _details(shape, found)
        chances = found.probabilities.shape[1]
        line = " ".join(
            ["%s" if shape.schema.classes else "%.17g"] + ["%g"] * chances + ["%.17g"] * (details.shape[1] - chances)
        )
        labels = named(found.labels, shape.schema._replace(classes=tuple(map(as_plain_line, shape.schema.classes))))
        texts = [line % (label, *rest) for label, rest in zip(labels.tolist(), details.tolist(), strict=True)]
        if rows.kept is not None:
            texts = ["\t".join([text, *map(as_plain_line, kept)]) for text, kept in zip(texts, rows.kept, strict=True)]
        if self._with_ids and (ids := _ids(rows)):
            texts = [f"{as_plain_line(name)}\t{text}" for name, text in zip(ids, texts, strict=True)]
        yield "".join(f"{text}\n" for text in texts)

    def _delimited(self, shape: PredictionShape, rows: Dataset, found: Predictions) -> Iterator[str]:
        titles = ["prediction", *_detail_titles(shape)]
        columns = [named(found.labels, shape.schema).tolist(), *_details(shape, found).T.tolist()]
        if (ids := _ids(rows)) and rows.schema.id not in rows.schema.kept:
            titles = [str(rows.schema.id), *titles]
            columns = [ids, *columns]
        if rows.kept is not None:
            titles += rows.schema.kept
            columns += rows.kept.T.tolist()
        if self._is_first:
            yield lines([titles], DELIMITERS[self._form])
        yield lines(zip(*columns, strict=True), DELIMITERS[self._form])

    def _json(self, shape: PredictionShape, rows: Dataset, found: Predictions) -> Iterator[str]:
        if self._is_first:
            yield json.dumps(documents.opening("predict")).removesuffix("}") + ', "predictions": ['
        comma = "" if self._is_first else ", "
        yield comma + _items(named(found.labels.astype(int) if shape.classes else found.labels, shape.schema).tolist())
        lists = {
            "probabilities": found.probabilities.tolist() if shape.probabilities else None,
            "decisions": found.decisions.tolist() if shape.decisions else None,
            "ids": _ids(rows),
            "kept": None if rows.kept is None else [dict(zip(rows.schema.kept, row, strict=True)) for row in rows.kept],
        }
        for key, values in lists.items():
            if values is not None:
                if self._is_first:
                    self._spools[key] = TemporaryFile("w+")  # noqa: SIM115
                self._spools[key].write(comma + _items(values))


def _ids(rows: Dataset) -> list[str] | None:
    return None if rows.ids is None or rows.schema.id is None else list(rows.ids)


def _items(values: Sequence[object]) -> str:
    """A JSON list without its brackets."""
    return json.dumps(values)[1:-1]


def _details(shape: PredictionShape, found: Predictions) -> Floats:
    return np.column_stack((found.probabilities, found.decisions)) if shape.decisions else found.probabilities


def _detail_titles(shape: PredictionShape) -> Iterator[str]:
    names = [shape.schema.class_text(label) for label in shape.classes]
    if shape.probabilities:
        yield from (f"probability_{name}" for name in names)
    if shape.decisions:
        yield from (f"decision_{one}_vs_{other}" for one, other in combinations(names, 2)) if names else ["decision"]


def score_lines(result: PredictResult) -> Iterator[str]:
    tally, scorer = result.tally, result.scorer
    if result.sigma is not None:
        yield f"The errors follow a Laplace distribution with sigma = {result.sigma:g}"
    for metric in scorer.metrics if tally.rows else ():
        if metric.is_libsvms:
            yield from classic.predict_lines(tally)
            if tally.regression and R2 not in scorer.metrics:
                r2 = score_text(R2.score(tally), R2)
                yield f"R² = {r2} (the squared correlation is not R²: it overlooks bias and scale)"
        else:
            yield f"{scorer.title(metric)} = {score_text(metric.score(tally), metric)}"


def _closing(result: PredictResult, *, confusion: bool) -> Document:
    """The keys that are known only after the last row."""
    schema = result.data.schema
    document = {
        **documents.subject(result.data, result.notes),
        "labels": list(map(schema.class_name, result.shape.classes)) or None,
        "sigma": result.sigma,
        **documents.metric_keys(result.scorer, schema),
        "score": result.scorer.metric.score(result.tally),
    }
    if confusion:
        document["confusion"] = documents.confusion_matrix(result.tally, schema)
    return document | {"scores": {metric.name: metric.score(result.tally) for metric in result.scorer.metrics}}
