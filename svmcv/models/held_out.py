"""--test: the score of the refitted winner on rows that took no part in the search."""

from typing import NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, Ints, Mask, first_seen_codes
from svmcv.engine.outcome import TestedFold
from svmcv.errors import DataError, UsageError
from svmcv.formats.blocks import join_blocks
from svmcv.formats.groups import COPIES, QID, read_groups
from svmcv.formats.model import parse_model
from svmcv.formats.rows import read_new_rows
from svmcv.formats.source import Source
from svmcv.models.apply import Applier, classes_of
from svmcv.models.train import Trained
from svmcv.notes import new_rows
from svmcv.notes.data import about_reading
from svmcv.notes.flattery import tested_on_the_past
from svmcv.notes.note import Note
from svmcv.notes.numbering import Numbering
from svmcv.notes.scores import test_overlap
from svmcv.notes.suitability import require_class_labels
from svmcv.resampling.evidence import Evidence
from svmcv.resampling.interval import bootstrap_intervals
from svmcv.scoring.assessment import Assessment, assess
from svmcv.scoring.baseline import Baseline, baseline
from svmcv.scoring.copies import score_without_copies
from svmcv.settings import Kernel
from svmcv.splits.forward import Timeline
from svmcv.splits.splitter import Splitter
from svmcv.study.study import Study

_MOSTLY = 0.5


class TestRows(NamedTuple):
    data: Dataset
    copied: Mask  # which of them are training rows too
    groups: Ints | None  # for an interval
    notes: tuple[Note, ...]


class TestResult(NamedTuple):
    data: Dataset
    assessment: Assessment
    baseline: Baseline
    evidence: Evidence
    notes: tuple[Note, ...]


def read_test_rows(source: Source, study: Study, *, trusted: bool) -> TestRows:
    """The rows of --test. Call it before the search, so that a fault in them does not waste hours."""
    memory, kernel_rows = study.machine.memory, study.svm.kernel is Kernel.PRECOMPUTED
    schema = study.data.schema
    if schema.group is not None and study.experiment.scoring.interval:
        source = source._replace(keep=(schema.group,))
    wanted = schema._replace(columns=(*schema.columns, schema.time)) if schema.time else schema
    rows = join_blocks(read_new_rows(source, wanted, memory, kernel_rows=kernel_rows), source.path, memory)
    if schema.columns:
        if rows.schema.label is None:
            raise DataError(f"{rows.name}: --test needs labels, but the table has no column {schema.label}.")
        rows = rows.without_unlabelled()
    if schema.time:
        rows = _in_order_of_time(rows.with_time_from(len(schema.columns)))
    if (missing := np.isnan(rows.labels)).any():
        raise DataError(
            f"{rows.name}, line {rows.lines[missing.argmax()]}: --test needs labels. Start each row with one."
        )
    rows = rows.with_normal(schema.normal)
    if not study.svm.svm_type.regresses:
        require_class_labels(rows)
    numbering = Numbering(study.data.span, trusted=trusted or kernel_rows or bool(schema.columns), examples=study.data)
    numbering.add(rows)
    copied = np.isin(row_signatures(rows, kernel_rows=kernel_rows), row_signatures(study.data, kernel_rows=kernel_rows))
    notes = [*about_reading(rows), *(() if kernel_rows else numbering.notes(dropped=bool(study.recipe)))]
    notes += tested_on_the_past(study.data, rows)
    if copied.mean() > _MOSTLY:
        notes.append(test_overlap(int(copied.sum()), len(rows)))
    return TestRows(rows, copied, _groups(rows, study), tuple(notes))


def _in_order_of_time(rows: Dataset) -> Dataset:
    assert rows.times is not None
    if (missing := np.isnan(rows.times)).any():
        raise DataError(f"{rows.name}, line {rows.lines[missing.argmax()]}: the row has no time. Give it one.")
    return rows.take(np.argsort(rows.times, kind="stable"))


def _groups(rows: Dataset, study: Study) -> Ints | None:
    """The test rows' groups, where an interval must resample them."""
    source = study.experiment.resampling.groups
    if source is None or not study.experiment.scoring.interval:
        return None
    if study.data.schema.group is not None:
        return first_seen_codes(rows.kept[:, 0]) if rows.kept is not None else None
    if source == QID and np.isnan(rows.group_codes).all():
        return None
    if source not in (QID, COPIES):
        raise UsageError(
            f"an interval would need the test rows' groups, and --groups {source} gives only the training rows'. Put "
            "all rows into one file, and leave out --test."
        )
    return read_groups(source, rows, study.machine.memory, kernel_rows=study.svm.kernel is Kernel.PRECOMPUTED).codes


def score_on_test_rows(trained: Trained, test: TestRows, study: Study) -> TestResult:
    """Score a model on the rows of --test. It is read back from its text, so that `predict` gives the same score."""
    model = parse_model(trained.text, "the refitted model", study.machine.memory)
    rows = test.data
    scorer = study.scorer
    applier = Applier(model, study.machine, all_pairs=scorer.details.needs_all_pairs)
    predictions = applier.predict_for_scoring(rows, scorer.details, study.progress)
    assessment = assess([TestedFold(1, 1, len(study.data), np.arange(len(rows)), rows.labels, predictions)], scorer)
    copies = score_without_copies(assessment, {(1, 1): test.copied})
    notes = [*new_rows.out_of_range(model, rows)]
    if not model.svm.svm_type.regresses:
        notes += new_rows.unseen_labels(rows.classes, classes_of(model), rows.schema)
    if copies.flatters and test.copied.mean() <= _MOSTLY:
        notes.append(test_overlap(copies.rows, len(rows)))
    trivial = baseline([(study.data.labels, rows.labels)], scorer, rows.schema)
    evidence, resampling = Evidence(copies), study.experiment.resampling
    if study.experiment.scoring.interval:
        times = np.arange(len(rows)) if rows.times is None else rows.times
        splitter = Splitter(rows, False, test.groups, timeline=Timeline.of(times, 0) if resampling.time else None)
        evidence = evidence._replace(
            intervals=bootstrap_intervals(assessment, splitter, len(study.data), resampling.seed)
        )
    return TestResult(rows, assessment, trivial, evidence, tuple(notes))
