"""Results as JSON objects. docs/output.md lists the keys."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from svmcv import __version__
from svmcv.data.schema import Schema
from svmcv.jobs.check import CheckResult
from svmcv.jobs.compare import CompareResult, Contender
from svmcv.jobs.cv import CvResult
from svmcv.jobs.grid import GridResult
from svmcv.jobs.inspect import InspectResult
from svmcv.jobs.nested import NestedResult
from svmcv.jobs.predict import PredictResult
from svmcv.jobs.run import Run, Summary
from svmcv.jobs.train import TrainResult
from svmcv.learners.libsvm.library import libsvm_version
from svmcv.learners.libsvm.svm import SYMBOLS, Svm
from svmcv.learners.spelling import plain_values
from svmcv.notes.note import Note
from svmcv.report.commands import winner_commands
from svmcv.scoring.assessment import Assessment, Scores
from svmcv.scoring.copies import Copies
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tally import Tally
from svmcv.search.search import Cell
from svmcv.search.space import Space

Document = dict[str, Any]


def opening(command: str) -> Document:
    python = ".".join(map(str, sys.version_info[:3]))
    versions = {"svmcv": __version__, "libsvm": libsvm_version(), "numpy": np.__version__, "python": python}
    return {"schema": 1, "command": command, "versions": versions | {"platform": sys.platform}}


def _subject(data: Summary, notes: Iterable[Note]) -> Document:
    described = {"name": data.name, "rows": data.rows, "features": data.features, "classes": data.classes}
    return {"data": described, "notes": [note._asdict() for note in notes]}


def _metric(scorer: Scorer, schema: Schema) -> Document:
    return {
        "metric": scorer.metric.name,
        "positive": None if scorer.positive is None else schema.class_name(scorer.positive),
    }


def _scored(command: str, run: Run, space: Space | None = None) -> Document:
    resampling = run.experiment.resampling
    settings = plain_values(run.svm, run.recipe, run.data.schema) | {"splits": resampling._asdict()}
    if space:
        settings |= dict.fromkeys(axis.field for axis in space.axes)
        settings["search"] = {
            "strategy": space.strategy,
            "budget": space.budget if space.continuous else None,
            "cell_timeout": run.experiment.resources.cell_timeout,
            **{axis.key: list(axis.steps) for axis in space.axes},
        }
    return {
        **opening(command),
        **_subject(run.data, run.notes),
        "complete": run.ending.is_whole,
        "settings": settings,
        "seed": resampling.seed,
        "engine": run.engine,
        **_metric(run.scorer, run.data.schema),
        "baseline": run.baseline.score,
    }


def _method(run: Run) -> Document:
    return {"rebalanced": run.rebalanced, "averaged": not run.scorer.pools(run.scorer.metric)}


def _summary(scores: Scores) -> Document:
    return {"score": scores.score, "mean": scores.mean, "std": scores.std}


def _copies(copies: Copies | None) -> Document:
    return {"copies": copies and {"rows": copies.rows, "score_without": copies.score_without}}


def _coordinates(space: Space, cell: Cell | None) -> Document:
    """Where the cell lies on each axis, and its parameters themselves."""
    place: Document = dict.fromkeys(["log2c", "log2g", *(axis.key for axis in space.axes)])
    if cell:
        place |= {axis.key: at for axis, at in zip(space.axes, cell.point, strict=True)}
        place |= {field: getattr(cell.svm, field) for field in ("c", "gamma", "nu", "p") if cell.svm.uses(field)}
    return place


def _cell(space: Space, cell: Cell) -> Document:
    verdict = cell.scores.verdict
    state = {"status": verdict.status, "reason": verdict.reason or None, "iteration_limit": verdict.capped}
    return _coordinates(space, cell) | state | _summary(cell.scores) | {"folds": list(cell.scores.folds)}


def _confusion(tally: Tally, schema: Schema) -> Document:
    classes = tally.classes()
    return {
        "labels": list(map(schema.class_name, classes)),
        "matrix": [[tally.pairs[label, prediction] for prediction in classes] for label in classes],
        "precision": [counts.precision for counts in classes.values()],
        "recall": [counts.recall for counts in classes.values()],
    }


def _confusion_if_asked(run: Run, assessment: Assessment | None, schema: Schema) -> Document:
    return (
        {"confusion": _confusion(assessment.pooled, schema)} if assessment and run.experiment.scoring.confusion else {}
    )


def _assessed(run: Run, assessment: Assessment) -> Document:
    folds = [
        {
            "repeat": fold.repeat,
            "fold": fold.fold,
            "train_rows": fold.train_rows,
            "test_rows": tally.rows,
            "correct": None if tally.regression else tally.correct,
            "score": run.scorer.metric.score(tally),
        }
        for fold, tally in zip(assessment.tested, assessment.tallies, strict=True)
    ]
    return {**_summary(assessment.scores()), "folds": folds, **_confusion_if_asked(run, assessment, run.data.schema)}


def cv_document(result: CvResult) -> Document:
    run = result.run
    return _scored("cv", run) | _assessed(run, result.assessment) | _method(run) | _copies(result.copies)


def grid_document(result: GridResult) -> Document:
    run, space, best = result.run, result.space, result.best
    document = _scored("grid", run, space) | {
        "cells": [_cell(space, cell) for cell in sorted(result.ranking, key=lambda cell: cell.point)],
        "best": best and _cell(space, best),
        "commands": best and winner_commands(result, best),
        **_confusion_if_asked(run, result.assessment, run.data.schema),
    }
    if test := result.test:
        document["test"] = {
            "name": test.data.name,
            "rows": len(test.data),
            "score": test.assessment.scores().score,
            "baseline": test.baseline,
            **_confusion_if_asked(run, test.assessment, test.data.schema),
            **_copies(test.copies),
        }
    return document | _method(run) | _copies(result.copies)


def nested_document(result: NestedResult) -> Document:
    run = result.run
    document = _scored("nested", run, result.space) | _assessed(run, result.assessment)
    document["settings"]["splits"]["inner"] = result.inner
    for fold, cell in zip(document["folds"], result.winners, strict=True):
        fold |= _coordinates(result.space, cell) | {"inner_score": cell and cell.scores.score}
    return (
        document
        | {"inner_mean": result.inner_mean, "optimism": result.optimism}
        | _method(run)
        | _copies(result.copies)
    )


def _contender(contender: Contender, schema: Schema) -> Document:
    learner, recipe = contender.setting
    return {
        "name": contender.name,
        "status": contender.scores.verdict.status,
        "holdout": contender.holdout.score,
        **_summary(contender.scores),
        "p_value": contender.p_value,
        "folds": list(contender.scores.folds),
        "settings": plain_values(learner, recipe, schema) if isinstance(learner, Svm) else None,
        **_copies(contender.copies),
    }


def compare_document(result: CompareResult) -> Document:
    document = _scored("compare", result.run)
    document["settings"]["splits"]["holdout"] = result.holdout
    return (
        document
        | {"models": [_contender(each, result.run.data.schema) for each in result.ranking]}
        | _method(result.run)
    )


def train_document(result: TrainResult) -> Document:
    return {
        **opening("train"),
        **_subject(result.data, result.notes),
        "settings": plain_values(result.svm, result.recipe, result.data.schema),
        "seed": result.request.experiment.resampling.seed,
        "model": result.request.output,
        "support_vectors": result.model.support_vectors,
    }


def predict_closing(result: PredictResult, *, confusion: bool) -> Document:
    """The keys that are known only after the last row."""
    schema = result.data.schema
    document = {
        **_subject(result.data, result.notes),
        "labels": list(map(schema.class_name, result.shape.classes)) or None,
        "sigma": result.sigma,
        **_metric(result.scorer, schema),
        "score": result.scorer.metric.score(result.tally),
    }
    if confusion:
        document["confusion"] = _confusion(result.tally, schema)
    return document


def inspect_document(result: InspectResult) -> Document:
    model, solution = result.model, result.model.solution
    settings = plain_values(model.svm, tuple(fitted.step for fitted in model.recipe.steps), model.schema)
    if not model.rows:  # the file does not record how it was trained
        settings |= dict.fromkeys({*SYMBOLS, "tolerance", "shrinking", "weights", "balanced"} - {"gamma"})
        settings["probability"] = bool(len(solution.prob_a) or len(solution.density_marks))
    sizes = sorted(zip(solution.labels.tolist(), solution.class_sizes.tolist(), strict=True))
    return {
        **opening("inspect"),
        "model": result.name,
        "notes": [],
        "format_version": model.version,
        "needs_svmcv": model.needs_svmcv,
        "settings": settings,
        "rows": model.rows,
        "support_vectors": len(model.vectors),
        "classes": [{"label": model.schema.class_name(label), "support_vectors": size} for label, size in sizes]
        or None,
        "columns": [column._asdict() for column in model.schema.columns] or None,
        "recipe": model.recipe.stored(),
        "threshold": model.threshold and model.threshold.value,
        "weights": None if result.weights is None else [weight._asdict() for weight in result.weights],
    }


def check_document(result: CheckResult) -> Document:
    ranges, name = result.ranges, result.data.schema.class_name
    bounds = zip(ranges.features.indices.tolist(), ranges.lows.tolist(), ranges.highs.tolist(), strict=True)
    return {
        **opening("check"),
        **_subject(result.data, result.notes),
        "faults": [fault._asdict() for fault in result.faults],
        "entries": result.entries,
        "density": result.density,
        "first_index": result.span[0],
        "labels": result.classes and [{"label": name(label), "rows": rows} for label, rows in result.classes.items()],
        "label_range": result.label_range,
        "ranges": [{"index": index, "min": low, "max": high} for index, low, high in bounds],
        "copies": result.copies._asdict(),
    }
