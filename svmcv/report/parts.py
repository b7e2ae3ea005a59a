"""The parts that several commands' tables share: the heading, the lines of facts, and the confusion matrix."""

from collections.abc import Collection, Iterator

from svmcv.data.schema import Schema
from svmcv.data.summary import Summary
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.spelling import recipe_text, svm_text
from svmcv.learners.threshold import Threshold
from svmcv.recipe.recipe import Recipe
from svmcv.report.page import Fact, Page
from svmcv.report.text import data_text, deciding_text, score_text, solver_text, splits_text
from svmcv.resampling.run import Run
from svmcv.scoring.copies import Copies
from svmcv.scoring.metrics import ACCURACY, Metric
from svmcv.scoring.tally import Tally
from svmcv.words import counted, listed, shortened

_NAMED_COLUMNS = 8
_MATRIX_CLASSES = 30


def show_setting(
    page: Page, svm: Svm, recipe: Recipe, schema: Schema, searched: Collection[str] = (), more: str = ""
) -> None:
    """A table's recipe, which was not asked for, gets a line of its own."""
    if schema.columns:
        page.line(svm_text(svm, schema, searched) + more)
        show_recipe(page, recipe)
    else:
        page.line(", ".join(filter(None, [svm_text(svm, schema, searched), recipe_text(recipe)])) + more)


def show_recipe(page: Page, recipe: Recipe) -> None:
    if recipe:
        page.line(f"Recipe: {recipe_text(recipe)}")


def show_data(page: Page, data: Summary) -> None:
    page.line(data_text(data), "bold")
    if data.schema.columns:
        features = listed([shortened(column.name) for column in data.schema.columns], _NAMED_COLUMNS)
        unused = f"; not used: {listed(list(map(shortened, data.unused)), _NAMED_COLUMNS)}" if data.unused else ""
        page.line(f"Features: {features}{unused}")


def show_heading(page: Page, run: Run, searched: Collection[str] = (), detail: str = "") -> None:
    show_data(page, run.study.summary)
    show_setting(
        page,
        run.study.svm,
        run.study.recipe,
        run.study.data.schema,
        searched,
        f"{solver_text(run.study)}; {splits_text(run)}{detail}",
    )
    show_deciding(page, run.study.data.schema, run.scorer.threshold)


def show_deciding(page: Page, schema: Schema, threshold: Threshold | None) -> None:
    if parts := deciding_text(schema, threshold):
        page.line(f"Decision: {'; '.join(parts)}")


def baseline_facts(run: Run) -> Iterator[Fact]:
    for title, baseline in (("Baseline", run.baseline), ("Last label", run.last_label)):
        if baseline:
            yield title, score_text(baseline.score, run.scorer.metric), baseline.how


def copies_facts(copies: Copies | None, metric: Metric) -> Iterator[Fact]:
    if copies and copies.moves:
        rows = counted(copies.tested - copies.rows, "row")
        remark = f"on the {rows} with no copy in training"
        if copies.score_without is None:
            remark = f"the other {rows} cannot stand for all"
        yield "Without copies", score_text(copies.score_without, metric), remark


def show_confusion(page: Page, tally: Tally, schema: Schema) -> None:
    classes = tally.classes()
    if len(classes) > _MATRIX_CLASSES:
        mistakes = sorted((-rows, *pair) for pair, rows in tally.pairs.items() if rows and pair[0] != pair[1])
        commonest = [[*map(schema.class_word, pair), f"{-rows:,}"] for rows, *pair in mistakes[:_MATRIX_CLASSES]]
        page.table(["actual", "predicted", "rows"], commonest, left=2)
        page.line(f"These are the commonest mistakes among {len(classes):,} classes; --format json has the matrix.")
        return
    rows = [
        [schema.class_word(label), *(f"{tally.pairs[label, other]:,}" for other in classes)]
        + [score_text(share, ACCURACY) for share in (counts.precision, counts.recall)]
        for label, counts in classes.items()
    ]
    page.table(
        [("predicted", "actual"), *((schema.class_word(label), "") for label in classes), "precision", "recall"], rows
    )
