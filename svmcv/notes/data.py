"""Remarks on a dataset, and on how a setting suits it. They are known before any training."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from svmcv.data.dataset import Dataset, Ints
from svmcv.data.labels import FEW_CLASSES, look_like_classes
from svmcv.formats.groups import COPIES
from svmcv.learners.libsvm.svm import LETTERS, Svm
from svmcv.notes.flattery import find_subjects
from svmcv.notes.note import Code, Note
from svmcv.recipe.recipe import Recipe, find_step
from svmcv.recipe.scaler import FittedScaler, Ranges
from svmcv.recipe.target import ScaleTarget
from svmcv.scoring.scorer import Scorer, ScoringOptions
from svmcv.settings import SvmType
from svmcv.words import figure_text, listed, shortened

_DENSE_GROWTH = 10
_POSITIVE_NAMES = ("1", "+", "y", "yes", "true", "pos", "positive")
_SKEWED = 0.9  # the commonest class's share
# A prediction is a sum of terms of at most C, and errors below ε or near the tolerance count for nothing.
_WIDE_TARGET, _NARROW_TARGET, _USEFUL_COST = 30, 2, 32
# By the field of Remarks that lists the columns.
_ABOUT_COLUMNS = {
    "empty": (Code.EMPTY_COLUMN, "there are no values in {}. Confirm that with --drop."),
    "codes": (
        Code.UNUSED_COLUMN,
        "the values of {} are too varied for categories, so they are not learned from. Confirm that with --id or "
        "--drop; for a feature, use --text or --categorical.",
    ),
    "nested": (
        Code.UNUSED_COLUMN,
        "the lists or records in {} are not learned from. Confirm that with --drop, or save each part as a column.",
    ),
    "digits": (
        Code.NUMBERS_AS_TEXT,
        "the numbers in {} are stored as text, so they count as codes. For quantities, add --numeric; else confirm "
        "that with --categorical.",
    ),
}


def about_reading(data: Dataset) -> Iterator[Note]:
    """What the reader left out or took upon itself."""
    if lines := data.skipped:
        which = f"line {lines[0]}" if len(lines) == 1 else f"lines {listed(list(map(str, lines)), 8)}"
        what = (
            "a title, units, totals or a footnote" if data.schema.columns else "a title or counts above the first row"
        )
        remedy = "Check that none is a row." if data.schema.columns else "Start such lines with #."
        yield Note(Code.SKIPPED_LINES, f"Skipped {which} of {data.name} as {what}. {remedy}")
    if blank := data.remarks.blank:
        yield Note(
            Code.EMPTY_ROW,
            f"In {data.name}, only empty cells stand on line {listed(list(map(str, blank)), 8)}. Such a line gets the "
            "prediction for a row of missing values.",
        )
    if ids := data.remarks.ids:
        role, keeps = ("an id", "it") if len(ids) == 1 else ("ids", "one")
        yield Note(Code.ID_COLUMN, f"Left out as {role}: {listed(ids)}. --numeric or --categorical keeps {keeps}.")
    for field, (code, message) in _ABOUT_COLUMNS.items():
        if names := getattr(data.remarks, field):
            yield Note(code, f"In {data.name}, {message.format(listed(list(map(shortened, names))))}")
    if merged := data.remarks.merged:
        cases = listed([f"'{shortened(text)}' as '{shortened(name)}' in {column}" for column, text, name in merged], 5)
        yield Note(Code.MERGED_CATEGORIES, f"Counted {cases}. To keep such spellings apart, add --categorical.")
    if unseen := data.remarks.unseen:
        cases = listed([f"'{shortened(text)}' in {column}" for column, text in unseen], 5)
        yield Note(
            Code.UNSEEN_CATEGORY,
            f"Training did not see {cases}. Such a value counts as none of the categories. Check its spelling.",
        )


def unscaled(data: Dataset, ranges: Ranges) -> Iterator[Note]:
    widths = np.sort(ranges.highs - ranges.lows)
    widths = widths[widths > 0]
    if len(widths) and (widths[-1] > 10 * max(widths[0], 1) or widths[-1] > 1000 * widths[len(widths) // 2]):
        option = "--scale-range 0,1" if 10 * len(data.values) < len(data) * len(data.used) else "--scale"
        yield Note(
            Code.UNSCALED,
            f"The features' ranges are between {figure_text(widths[0])} and {figure_text(widths[-1])} wide, "
            f"so the widest drown out the rest. Try {option}.",
        )


def fills_in(scaling: FittedScaler, data: Dataset) -> Iterator[Note]:
    if (entries := scaling.entries(data)) > _DENSE_GROWTH * len(data.values) + 1000:
        yield Note(
            Code.DENSE,
            f"Scaling moves the zeros, so {len(data.values):,} entries become {entries:,}. "
            "A range that starts at 0 keeps non-negative features sparse.",
        )


def target_units(data: Dataset, svm: Svm, recipe: Recipe, searched: Collection[str]) -> Iterator[Note]:
    if not svm.svm_type.regresses or find_step(recipe, ScaleTarget) or not (spread := float(data.labels.std())):
        return
    ignored_error = svm.p if svm.uses("p") and "p" not in searched else 5 * svm.tolerance
    if spread > _WIDE_TARGET * (_USEFUL_COST if "c" in searched else svm.c):
        problem = "too large for C"
    elif spread < _NARROW_TARGET * ignored_error:
        problem = f"too small for {'ε' if ignored_error == svm.p else 'the stopping tolerance'}"
    else:
        return
    yield Note(
        Code.TARGET_UNITS,
        f"The target's standard deviation, {figure_text(spread, 3)}, is {problem}, which is in the target's units. "
        "Add --scale-target.",
    )


def skewed(data: Dataset) -> Iterator[Note]:
    """The note that a search by accuracy rewards ignoring a rare class."""
    label, size = max(data.classes.items(), key=lambda item: item[1])
    if size >= _SKEWED * len(data):
        others = "balanced-accuracy, f1 or average-precision" if len(data.classes) == 2 else "balanced-accuracy"
        yield Note(
            Code.SKEWED,
            f"{size / len(data):.1%} of the rows are of class {data.schema.class_word(label)}, so tuning by accuracy "
            f"can ignore the others. Try --metric {others}.",
        )


def positive_by_default(data: Dataset, scoring: ScoringOptions, scorer: Scorer) -> Iterator[Note]:
    """Say which class is positive, since the last name in sorted order is often `control` or `ok`."""
    is_guessed = scorer.depends_on_positive and scoring.positive is None and data.schema.normal is None
    if is_guessed and data.schema.classes and scorer.positive_text.lower() not in _POSITIVE_NAMES:
        yield Note(
            Code.POSITIVE,
            f"The positive class is {scorer.positive_text}, only because it is the last in sorted order. Name the one "
            "that you want to detect with --positive.",
        )


def undone_weights(svm: Svm) -> Iterator[Note]:
    if svm.probability and (svm.balanced or svm.weights):
        yield Note(
            Code.UNDONE_WEIGHTS,
            f"With -b 1 each row goes to its likeliest class, which undoes {'--balanced' if svm.balanced else '-w'}. "
            "To favour a rare class, leave out -b 1 or, for two classes, set --threshold.",
        )


def ignored_options(svm: Svm, given: Collection[str]) -> Iterator[Note]:
    """Name the options that have no effect, since they often mean that -s or -t was forgotten."""
    if ignored := [option for field, option in LETTERS.items() if field in given and not svm.uses(field)]:
        model = f"-s {svm.svm_type.word} -t {svm.kernel.word}"
        yield Note(Code.IGNORED_OPTION, f"The model {model} ignores {' and '.join(ignored)}. Check -s and -t.")


def quantities_as_classes(data: Dataset, svm_type: SvmType) -> Iterator[Note]:
    if svm_type.classifies and len(data.classes) > FEW_CLASSES and not look_like_classes(data):
        yield Note(
            Code.SMALL_CLASS,
            f"There are {len(data.classes):,} classes in {len(data):,} rows. If the labels are quantities, use "
            "-s epsilon-svr.",
        )


def one_class_labels(data: Dataset, svm_type: SvmType) -> Iterator[Note]:
    if svm_type is not SvmType.ONE_CLASS or data.schema.normal is not None:
        return
    if data.classes.keys() == {-1, 1}:
        yield Note(
            Code.ONE_CLASS_LABELS,
            "As in LIBSVM, this one-class SVM trains on all rows, the outliers too. To train on the normal rows "
            "alone, add --normal 1.",
        )
    elif not data.classes.keys() <= {-1, 1}:
        yield Note(
            Code.ONE_CLASS_LABELS,
            "A one-class SVM predicts +1 (normal) or -1 (outlier), so rows with other labels always count as "
            "wrong. Name the normal label with --normal.",
        )


def about_groups(data: Dataset, source: str | None, groups: Ints | None) -> Iterator[Note]:
    if groups is None:
        for name, *_ in find_subjects(data):
            yield Note(
                Code.UNUSED_QID,
                f"Rows with the same {name} fall on both sides of the splits. If they belong together, as one "
                f"patient's do, the score is too high: add --groups {name}.",
            )
    elif groups.max() == len(groups) - 1:
        remedy = "No two rows have the same features." if source == COPIES else "Give only the group's name."
        yield Note(Code.LONE_GROUPS, f"Every row is a group of its own, so --groups keeps nothing together. {remedy}")


def types_lost(columns: Sequence[str]) -> Note:
    """Name the columns of text that `split` has written to CSV, where they will be read as something else."""
    return Note(
        Code.NUMBERS_AS_TEXT,
        f"CSV declares no types, so texts in {listed(list(map(shortened, columns)))} will be read as numbers "
        "or as missing. When you train on a part, name them with --categorical or --drop.",
    )
