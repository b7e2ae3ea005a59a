"""Results as JSON objects. docs/output.md lists the keys."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from svmcv import __version__
from svmcv.native.library import libsvm_version
from svmcv.report.commands import winner_commands
from svmcv.settings import plain_values
from svmcv.study.check import CheckResult
from svmcv.study.compare import CompareResult
from svmcv.study.cv import CvResult
from svmcv.study.final import TrainResult
from svmcv.study.grid import GridResult
from svmcv.study.metrics import Tally
from svmcv.study.nested import NestedResult
from svmcv.study.notes import Note
from svmcv.study.predict import PredictRun
from svmcv.study.scores import Baseline, Scores
from svmcv.study.search import Cell
from svmcv.study.space import SearchSpec
from svmcv.study.study import Run, Summary

Document = dict[str, Any]


def opening(command: str) -> Document:
    python = ".".join(map(str, sys.version_info[:3]))
    versions = {"svmcv": __version__, "libsvm": libsvm_version(), "numpy": np.__version__, "python": python}
    return {"schema": 1, "command": command, "versions": versions | {"platform": sys.platform}}


def _subject(data: Summary, notes: Iterable[Note]) -> Document:
    return {"data": data._asdict(), "notes": [note._asdict() for note in notes]}


def _scored(command: str, run: Run, baseline: Baseline, spec: SearchSpec | None = None) -> Document:
    resampling = run.request.resampling
    settings = plain_values(run.setting) | {"splits": resampling._asdict()}
    if spec:
        settings |= dict.fromkeys(axis.field for axis in spec.axes)
        settings["search"] = {
            "strategy": spec.strategy,
            "budget": spec.budget if spec.continuous else None,
            "cell_timeout": run.request.resources.cell_timeout,
            **{axis.key: list(axis.steps) for axis in spec.axes},
        }
    return {
        **opening(command),
        **_subject(run.data, run.notes),
        "complete": not (run.interrupted or run.failure),
        "settings": settings,
        "seed": resampling.seed,
        "engine": run.engine,
        "metric": run.metric.name,
        "positive": run.metric.positive,
        "baseline": baseline.score,
    }


def _summary(scores: Scores) -> Document:
    return {"score": scores.score, "mean": scores.mean, "std": scores.std}


def _coordinates(spec: SearchSpec, cell: Cell | None) -> Document:
    """Where the cell lies on each axis, and its parameters themselves."""
    place: Document = dict.fromkeys(["log2c", "log2g", *(axis.key for axis in spec.axes)])
    if cell:
        place |= {axis.key: at for axis, at in zip(spec.axes, cell.point, strict=True)}
        place |= {
            field: getattr(cell.setting, field) for field in ("c", "gamma", "nu", "p") if cell.setting.uses(field)
        }
    return place


def _cell(spec: SearchSpec, cell: Cell) -> Document:
    scores = cell.scores
    state = {"status": scores.status, "reason": scores.reason or None, "iteration_limit": scores.capped}
    return _coordinates(spec, cell) | state | _summary(scores) | {"folds": list(scores.folds)}


def _confusion(tally: Tally | None, wanted: bool) -> Document:
    if not (wanted and tally):
        return {}
    classes = tally.classes()
    return {
        "confusion": {
            "labels": list(classes),
            "matrix": [[tally.pairs[label, prediction] for prediction in classes] for label in classes],
            "precision": [counts.precision for counts in classes.values()],
            "recall": [counts.recall for counts in classes.values()],
        }
    }


def _assessed(result: CvResult | NestedResult) -> Document:
    assessment = result.assessment
    return {
        **_summary(assessment.scores()),
        "folds": [fold._asdict() for fold in assessment.folds],
        **_confusion(assessment.pooled, result.run.request.scoring.confusion),
    }


def cv_document(result: CvResult) -> Document:
    return _scored("cv", result.run, result.baseline) | _assessed(result)


def grid_document(result: GridResult) -> Document:
    spec, best, test = result.spec, result.best, result.test
    wanted = result.run.request.scoring.confusion
    document = _scored("grid", result.run, result.baseline, spec) | {
        "cells": [_cell(spec, cell) for cell in sorted(result.ranking, key=lambda cell: cell.point)],
        "best": best and _cell(spec, best),
        "commands": best and winner_commands(result, best),
        **_confusion(result.assessment.pooled if result.assessment else None, wanted),
    }
    if test:
        scored = {"name": test.name, "rows": test.rows, "score": test.tally.score(), "baseline": result.test_baseline}
        document["test"] = scored | _confusion(test.tally, wanted)
    return document


def nested_document(result: NestedResult) -> Document:
    document = _scored("nested", result.run, result.baseline, result.spec) | _assessed(result)
    document["settings"]["splits"]["inner"] = result.inner
    for fold, cell in zip(document["folds"], result.winners, strict=True):
        fold |= _coordinates(result.spec, cell) | {"inner_score": cell and cell.scores.score}
    return document | {"inner_mean": result.inner_mean, "optimism": result.optimism}


def compare_document(result: CompareResult) -> Document:
    document = _scored("compare", result.run, result.baseline)
    document["settings"]["splits"]["holdout"] = result.holdout
    document["models"] = [
        {
            "name": entry.name,
            "status": entry.scores.status,
            "holdout": entry.holdout.score,
            **_summary(entry.scores),
            "p_value": entry.p_value,
            "folds": list(entry.scores.folds),
            "settings": None if entry.setting.rival else plain_values(entry.setting),
        }
        for entry in result.ranking
    ]
    return document


def train_document(result: TrainResult) -> Document:
    run = result.run
    return {
        **opening("train"),
        **_subject(run.data, run.notes),
        "settings": plain_values(run.setting),
        "seed": run.request.resampling.seed,
        "model": result.path,
        "support_vectors": result.model.support_vectors,
    }


def predict_closing(prediction: PredictRun, confusion: bool) -> Document:
    """The keys that are known only after the last row."""
    tally = prediction.tally
    return {
        **_subject(prediction.summary(), prediction.notes()),
        "labels": prediction.classes or None,
        "sigma": prediction.sigma,
        "metric": tally.metric.name,
        "positive": tally.metric.positive,
        "score": tally.score(),
        **_confusion(tally, confusion),
    }


def check_document(result: CheckResult) -> Document:
    ranges = result.ranges
    bounds = zip(ranges.features.indices.tolist(), ranges.lows.tolist(), ranges.highs.tolist(), strict=True)
    return {
        **opening("check"),
        **_subject(result.data, result.notes),
        "faults": [fault._asdict() for fault in result.faults],
        "entries": result.entries,
        "density": result.density,
        "first_index": result.span[0],
        "labels": result.classes and [{"label": label, "rows": rows} for label, rows in result.classes.items()],
        "label_range": result.label_range,
        "ranges": [{"index": index, "min": low, "max": high} for index, low, high in bounds],
    }
