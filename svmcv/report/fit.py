"""The report of `fit`: one screen, and its JSON."""

from collections.abc import Iterator
from importlib.util import find_spec

from svmcv.jobs.fit import FitResult
from svmcv.learners.scikit import BOOSTING
from svmcv.learners.spelling import plain_values, recipe_text
from svmcv.models.importance import MAX_COLUMNS, Importance
from svmcv.report import documents, findings
from svmcv.report.commands import command_on, winner_commands
from svmcv.report.documents import Document
from svmcv.report.grid import cell_document, test_document
from svmcv.report.page import Fact, Page
from svmcv.report.parts import copies_facts, show_data, show_deciding, show_setting
from svmcv.report.show import Report
from svmcv.report.text import score_text, solver_text, splits_text
from svmcv.resampling.rivals import Rival
from svmcv.scoring.baseline import Baseline
from svmcv.scoring.metrics import Metric
from svmcv.words import counted, figure_text, shortened

_SHOWN_COLUMNS = 5


def show_fit(page: Page, result: FitResult) -> None:
    study, model = result.run.study, result.trained.model
    show_data(page, study.summary)
    show_setting(page, model.svm, result.choice.chosen.recipe, model.schema, more=solver_text(study))
    show_deciding(page, model.schema, model.threshold)
    page.line(f"Scored {scoring_text(result)}")
    page.line()
    page.facts(list(_facts(result)))
    page.line()
    if line := _importance_text(result):
        page.line(line)
        if date := result.leading_date:
            page.line(f"The model leans on {date}, so later rows may score worse. To score on those, add --time.")
        page.line()
    page.line(f"Wrote {result.output}. To predict new rows:")
    page.line(commands(result)["predict"], "bold", wrap=False)


def scoring_text(result: FitResult) -> str:
    """Say on which rows the score was measured."""
    if test := result.test:
        text = f"on {counted(len(test.data), 'row')} of {test.data.name}"
        resampling = result.run.study.experiment.resampling
        how = "by time" if resampling.time else "by group"
        return f"{text}; tuned on splits {how}, since {result.why_split_so}" if result.why_split_so else text
    return f"on rows that took no part in tuning: {splits_text(result.run, result.why_split_so)}"


def _facts(result: FitResult) -> Iterator[Fact]:
    assessment, evidence, run = result.assessment, result.evidence, result.run
    metric = run.scorer.metric
    score = assessment.scores().score
    yield (
        findings.metric_title(assessment, metric),
        score_text(score, metric),
        "" if score is None else _promise(result),
    )
    yield "95% interval", findings.interval_text(evidence.interval(metric), metric), ""
    yield from copies_facts(evidence.copies, metric)
    yield "Baseline", score_text(result.baseline.score, metric), _baseline_text(result.baseline, result)
    if result.nested and run.last_label:
        yield "Last label", score_text(run.last_label.score, metric), _baseline_text(run.last_label, result)
    if not find_spec("sklearn"):
        yield "Other models", "not tried", "they need the compare extra"
    elif not run.ending.out_of_time:
        rivals = {"Boosting" if rival.name == BOOSTING else "Linear model": rival for rival in result.rivals}
        for title in ("Linear model", "Boosting"):
            if rival := rivals.get(title):
                yield title, score_text(rival.score, metric), _verdict(rival, result)
            else:
                yield title, "no score", "it failed, or the rows are too large for it"
    yield from findings.other_metric_facts(assessment, evidence)


def _promise(result: FitResult) -> str:
    """On which rows the score can be expected."""
    if result.is_flattered:
        return "may be flattered: see the notes"
    return "expect this only within these dates" if result.leading_date else "expect this on new rows"


def _is_within_interval(score: float | None, result: FitResult) -> bool:
    """A score within the SVM's interval is no clear difference."""
    metric = result.run.scorer.metric
    if not (interval := result.evidence.interval(metric)):
        return False
    best, worst = sorted(map(metric.loss, interval))
    return best <= metric.loss(score) <= worst


def _baseline_text(baseline: Baseline, result: FitResult) -> str:
    return f"{baseline.how}; within the interval" if _is_within_interval(baseline.score, result) else baseline.how


def _verdict(rival: Rival, result: FitResult) -> str:
    metric = result.run.scorer.metric
    loss, own = metric.loss(rival.score), metric.loss(result.assessment.scores().score)
    if loss == own:
        return "as good as the SVM"
    word = "better" if loss < own else "worse"
    if not result.evidence.interval(metric):
        return f"{word}, perhaps by chance"
    return f"{word}, but within the interval" if _is_within_interval(rival.score, result) else f"{word} than the SVM"


def column_text(importance: Importance) -> str:
    return importance.column if isinstance(importance.column, str) else f"feature {importance.column}"


def loss_text(loss: float, metric: Metric) -> str:
    return f"{100 * loss:z.1f}" if metric.percentage else figure_text(loss, 3) if metric.minimised else f"{loss:z.3f}"


def metric_text(metric: Metric) -> str:
    """Its name inside a sentence."""
    return metric.title if metric.title.isupper() else metric.title.lower()


def loss_title(metric: Metric) -> str:
    """What a column's importance measures."""
    name = metric_text(metric)
    return f"rise in {name}" if metric.minimised else f"{'points of ' * metric.percentage}{name} lost"


def _importance_text(result: FitResult) -> str:
    metric = result.run.scorer.metric
    if len(result.run.study.data.used) > MAX_COLUMNS:
        return f"The columns are not ranked, since there are more than {MAX_COLUMNS}."
    harmful = [each for each in result.importance[:_SHOWN_COLUMNS] if each.loss > 0]
    if not harmful:
        return "No single column matters: shuffling any one does the score no harm." if result.importance else ""
    columns = ", ".join(f"{shortened(column_text(each))} ({loss_text(each.loss, metric)})" for each in harmful)
    return f"Columns that matter most, by the {loss_title(metric)} when each is shuffled: {columns}"


def commands(result: FitResult) -> dict[str, str]:
    choice, is_table = result.choice, bool(result.run.study.data.schema.columns)
    assert choice.procedure.space
    winner = winner_commands(
        result.run, choice.chosen, choice.scores.threshold, choice.procedure.space.fields, result.output
    )
    new_rows = ["NEW.csv", "-f", "csv"] if is_table else ["NEW.txt"]
    return {"train": winner["train"], "predict": command_on("predict", result.output, new_rows)}


def fit_document(result: FitResult) -> Document:
    run, model, choice = result.run, result.trained.model, result.choice
    document = documents.scored("fit", run) | documents.assessed(run, result.assessment)
    document["settings"] = plain_values(model.svm, choice.chosen.recipe, model.schema) | {
        "splits": document["settings"]["splits"] | {"inner": result.procedure.inner},
        **documents.deciding_keys(model.schema, model.threshold),
    }
    if nested := result.nested:
        for fold, setting, ranking in zip(document["folds"], nested.choices, nested.rankings, strict=True):
            fold |= {"inner_score": None, "recipe": None}
            if setting:
                fold |= documents.parameters(ranking[0].svm)
                fold |= {"inner_score": ranking[0].scores.score, "recipe": recipe_text(setting.recipe)}
        document |= {"inner_mean": nested.inner_mean, "optimism": nested.optimism} | documents.method_keys(run)
    assert choice.procedure.space and choice.winner
    searched = len(choice.division.rows)
    return (
        document
        | {"baseline": result.baseline.score, "sample": searched if searched < run.split_rows else None}
        | documents.copies_keys(result.evidence.copies)
        | findings.finding_keys(result.assessment, result.evidence, model.schema)
        | {
            "best": cell_document(choice.procedure.space, choice.winner),
            "model": result.output,
            "commands": commands(result),
            "importance": [each._asdict() for each in result.importance],
            "rivals": [each._asdict() for each in result.rivals],
        }
        | ({"test": test_document(run, result.test)} if result.test else {})
    )


REPORT = Report(show_fit, fit_document)
