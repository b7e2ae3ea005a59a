"""`fit --report`: the summary of the terminal, and then all that a colleague or a reviewer would ask for."""

from collections.abc import Callable, Iterator
from functools import partial

from matplotlib.axes import Axes

from svmcv.jobs.fit import FitResult
from svmcv.report.fit import column_text, commands, loss_text, loss_title, show_fit
from svmcv.report.fold_tables import show_folds
from svmcv.report.html import HtmlPage
from svmcv.report.method import method_paragraph
from svmcv.report.plots import predictions
from svmcv.report.plots.figure import render
from svmcv.report.plots.search import draw_search
from svmcv.report.plots.style import BLUE, in_units
from svmcv.report.text import score_text
from svmcv.scoring.assessment import assess
from svmcv.scoring.metrics import ACCURACY
from svmcv.words import plain, shortened

_DRAWN_COLUMNS = 12


def html_report(result: FitResult) -> str:
    run, model = result.run, result.trained.model
    page = HtmlPage(f"An SVM that predicts {model.schema.label or 'the label'}")
    show_fit(page, result)
    if run.notes:
        page.heading("Notes")
        page.log(note.message for note in run.notes)
    page.heading("Figures")
    page.line(
        "The last figure shows the settings that the final search tried, and its best score is optimistic. The others "
        "are about held-out rows."
    )
    page.figures(render(draw, "svg") for draw in _figures(result))
    if model.svm.classifies:
        page.heading("Results for each class")
        _show_classes(page, result)
    if result.importance:
        page.heading("Columns")
        page.line(
            "Each column was shuffled among held-out rows. A loss near zero means that the model can do without that "
            "column, perhaps because another one says the same."
        )
        rows = [[column_text(each), loss_text(each.loss, run.scorer.metric)] for each in result.importance]
        page.table(["column", loss_title(run.scorer.metric)], rows, left=1)
    if result.nested and len(result.assessment.tested) > 1:
        page.heading("Folds")
        chosen = [setting.learner.describe() if setting else "" for setting in result.nested.choices]
        show_folds(page, run, result.assessment, {"chosen": chosen})
    page.heading("Method")
    page.line(method_paragraph(result))
    page.line("To repeat all of it:")
    page.line(run.study.experiment.command, wrap=False)
    page.line("To train only the final model:")
    page.line(commands(result)["train"], wrap=False)
    page.line(f"The data's SHA-256 is {run.study.data.sha256}.")
    return page.text()


def _figures(result: FitResult) -> Iterator[Callable[[Axes], str]]:
    """The figures that suit the task. Each draws itself, and returns its subject."""
    assessment, scorer, choice = result.assessment, result.assessment.scorer, result.choice
    schema = result.test.data.schema if result.test else result.run.study.data.schema
    if scorer.metric.regression:
        yield partial(predictions.draw_residuals, models={"": assessment}, schema=schema)
    else:
        yield partial(predictions.draw_confusion, models={"": assessment}, schema=schema)
    if len(scorer.classes) == 2 and assessment.pooled.curves():
        ranked = scorer._replace(folds_can_rank=result.nested is not None and result.nested.division.folds > 1)
        models = {"": assess(assessment.tested, ranked)}
        yield partial(predictions.draw_roc, models=models, schema=schema)
        if result.trained.model.svm.balanced:
            yield partial(predictions.draw_precision_recall, models=models, schema=schema)
    if result.importance:
        yield partial(_draw_importance, result)
    assert choice.procedure.space
    yield partial(
        draw_search,
        run=result.run,
        space=choice.procedure.space.narrowed_to([cell.point for cell in choice.rankings[0]]),
        ranking=choice.rankings[0],
    )


def _draw_importance(result: FitResult, axes: Axes) -> str:
    shown, metric = result.importance[:_DRAWN_COLUMNS], result.run.scorer.metric
    axes.barh(range(len(shown)), in_units([each.loss for each in shown], metric), 0.6, color=BLUE)
    axes.set_yticks(range(len(shown)), [plain(shortened(column_text(each))) for each in shown])
    axes.set(xlabel=f"{loss_title(metric)} when shuffled", ylim=(len(shown) - 0.5, -0.5))
    return "the columns that matter most"


def _show_classes(page: HtmlPage, result: FitResult) -> None:
    schema = result.test.data.schema if result.test else result.run.study.data.schema
    rows = [
        [schema.class_word(label), f"{counts.actual:,}"]
        + [score_text(share, ACCURACY) for share in (counts.precision, counts.recall, counts.f1)]
        for label, counts in result.assessment.pooled.classes().items()
    ]
    page.table(["class", "rows", "precision", "recall", "F1"], rows, left=1)
