"""The parts that several commands' JSON objects share. docs/output.md lists the keys."""

from collections.abc import Iterable
from typing import Any

from svmcv.data.schema import Schema
from svmcv.data.summary import Summary
from svmcv.formats.origin import versions
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.spelling import plain_values
from svmcv.learners.threshold import Threshold
from svmcv.notes.note import Note
from svmcv.resampling.run import Run
from svmcv.scoring.assessment import Assessment, MetricScores
from svmcv.scoring.copies import Copies
from svmcv.scoring.scorer import Scorer
from svmcv.scoring.tally import Tally
from svmcv.search.cell import Cell
from svmcv.search.space import Space

Document = dict[str, Any]


def opening(command: str) -> Document:
    return {"schema": 1, "command": command, "versions": versions()}


def subject(data: Summary, notes: Iterable[Note]) -> Document:
    described: Document = {"name": data.name, "rows": data.rows, "features": data.features, "classes": data.classes}
    if data.schema.columns:
        columns = [column.name for column in data.schema.columns]
        described |= {"label": data.schema.label, "columns": columns, "unlabelled": data.unlabelled}
        described |= {"unused": list(data.unused), "no_label": list(data.no_label)}
    return {"data": described, "notes": [note._asdict() for note in notes]}


def metric_keys(scorer: Scorer, schema: Schema) -> Document:
    return {
        "metric": scorer.metric.name,
        "positive": None if scorer.positive is None else schema.class_name(scorer.positive),
    }


def search_keys(run: Run, space: Space | None) -> Document:
    """The search's part of `settings`, in which a parameter that is searched has no value."""
    if space is None:
        return {}
    search = {
        "strategy": space.strategy,
        "budget": space.budget if space.continuous else None,
        "cell_timeout": run.study.experiment.resources.cell_timeout,
        **{axis.key: list(axis.steps) for axis in space.axes},
        "refine": space.refine,
    }
    return dict.fromkeys(space.fields) | {"search": search}


def deciding_keys(schema: Schema, threshold: Threshold | None) -> Document:
    """The part of `settings` for --normal or --threshold, if one was given."""
    document: Document = {}
    if schema.normal is not None:
        document["normal"] = schema._replace(normal=None).class_name(schema.normal)
    if threshold:
        document["threshold"] = threshold.text if threshold.value is None else threshold.value
    return document


def scored(command: str, run: Run, space: Space | None = None) -> Document:
    resampling = run.study.experiment.resampling
    settings = plain_values(run.study.svm, run.study.recipe, run.study.data.schema) | {"splits": resampling._asdict()}
    settings |= search_keys(run, space) | deciding_keys(run.study.data.schema, run.scorer.threshold)
    return {
        **opening(command),
        **subject(run.study.summary, run.notes),
        "complete": run.ending.is_whole,
        "settings": settings,
        "seed": resampling.seed,
        "engine": run.study.engine.used,
        **metric_keys(run.scorer, run.study.data.schema),
        "baseline": run.baseline.score,
    }


def method_keys(run: Run) -> Document:
    keys: Document = {"rebalanced": run.division.rebalanced, "averaged": not run.scorer.pools(run.scorer.metric)}
    return keys | ({"last_label_baseline": run.last_label.score} if run.last_label else {})


def score_keys(scores: MetricScores) -> Document:
    return {"score": scores.score, "mean": scores.mean, "std": scores.std}


def copies_keys(copies: Copies | None) -> Document:
    return {"copies": copies and {"rows": copies.rows, "score_without": copies.score_without}}


def coordinates(space: Space, cell: Cell | None) -> Document:
    """Where the cell lies on each axis, and its parameters themselves."""
    place: Document = dict.fromkeys(["log2c", "log2g", *(axis.key for axis in space.axes)])
    if cell:
        place |= {axis.key: at for axis, at in zip(space.axes, cell.point, strict=True)}
        place |= parameters(cell.svm)
    return place


def parameters(svm: Svm) -> Document:
    return {field: getattr(svm, field) for field in ("c", "gamma", "nu", "p") if svm.uses(field)}


def confusion_matrix(tally: Tally, schema: Schema) -> Document:
    classes = tally.classes()
    return {
        "labels": list(map(schema.class_name, classes)),
        "matrix": [[tally.pairs[label, prediction] for prediction in classes] for label in classes],
        "precision": [counts.precision for counts in classes.values()],
        "recall": [counts.recall for counts in classes.values()],
    }


def confusion_if_asked(run: Run, assessment: Assessment | None, schema: Schema) -> Document:
    return (
        {"confusion": confusion_matrix(assessment.pooled, schema)}
        if assessment and run.study.experiment.scoring.confusion
        else {}
    )


def assessed(run: Run, assessment: Assessment) -> Document:
    metrics = run.scorer.metrics
    folds = [
        {
            "repeat": fold.repeat,
            "fold": fold.fold,
            "train_rows": fold.train_rows,
            "test_rows": tally.rows,
            "correct": None if tally.regression else tally.correct,
            "score": run.scorer.metric.score(tally),
            **({"group": run.fold_names[fold.fold - 1]} if run.fold_names else {}),
            **({"threshold": fold.threshold} if run.scorer.threshold else {}),
            **({"scores": {each.name: each.score(tally) for each in metrics}} if len(metrics) > 1 else {}),
        }
        for fold, tally in zip(assessment.tested, assessment.tallies, strict=True)
    ]
    return {
        **score_keys(assessment.scores()),
        "folds": folds,
        **confusion_if_asked(run, assessment, run.study.data.schema),
    }
