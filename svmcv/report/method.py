"""What `fit` has done, as a paragraph for a paper."""

from svmcv.formats.origin import versions
from svmcv.jobs.fit import FitResult
from svmcv.learners.libsvm.svm import SYMBOLS, Svm
from svmcv.learners.setting import Setting
from svmcv.learners.spelling import recipe_text
from svmcv.report.findings import interval_text
from svmcv.report.fit import metric_text
from svmcv.report.text import score_text, share_text, solver_text
from svmcv.scoring.metrics import Metric
from svmcv.scoring.scorer import Scorer
from svmcv.settings import Kernel
from svmcv.words import counted


def method_paragraph(result: FitResult) -> str:
    return " ".join(filter(None, [_model(result), _tuning(result), _scoring(result), _comparisons(result)]))


def _model(result: FitResult) -> str:
    study, svm, used = result.run.study, result.trained.model.svm, versions()
    kind = "support vector classifier" if svm.classifies else "support vector regression"
    solver = "its own solver of LIBSVM's problem" if solver_text(study) else f"LIBSVM {used['libsvm']}"
    weights = " Classes were weighted inversely to their sizes." if svm.balanced else ""
    return (
        f"A {kind} was trained on {counted(len(study.data), 'row')} and {counted(study.data.features, 'feature')} with "
        f"svmcv {used['svmcv']}, using {solver} and the seed {study.experiment.resampling.seed}.{weights}"
    )


def _tuning(result: FitResult) -> str:
    procedure, scorer, model = result.procedure, result.run.scorer, result.trained.model
    fields = dict.fromkeys(field for _, space in procedure.searches for field in space.fields)
    searched = len(result.choice.division.rows)
    sample = f" on a sample of {searched:,} rows" if searched < result.run.split_rows else ""
    sample += ", until a time limit" if result.run.ending.out_of_time else ""
    threshold = f" The decision threshold was tuned for {_title(scorer, scorer.threshold_metric)} on the same folds."
    return (
        f"For each of {counted(len(procedure.searches), 'candidate')}, the parameters "
        f"({', '.join(SYMBOLS[field] for field in fields)}) were tuned for {_title(scorer, scorer.metric)} by hill "
        f"climbing on a logarithmic grid, with {procedure.inner}-fold cross-validation{sample}. The candidates were: "
        f"{'; '.join(_candidate(setting) for setting, _ in procedure.searches)}. All preparation was fitted on "
        f"training rows alone.{threshold if model.threshold else ''} The final model has "
        f"{_candidate(result.choice.chosen)} and {model.svm.describe()}."
    )


def _title(scorer: Scorer, metric: Metric) -> str:
    return scorer.title(metric).replace(metric.name, metric_text(metric), 1)


def _candidate(setting: Setting) -> str:
    assert isinstance(setting.learner, Svm)
    kernel = "a linear kernel" if setting.learner.kernel is Kernel.LINEAR else "an RBF kernel"
    return f"{kernel} ({recipe_text(setting.recipe) or 'features as given'})"


def _scoring(result: FitResult) -> str:
    resampling, scorer = result.run.study.experiment.resampling, result.run.scorer
    if result.test:
        how = f"It was scored once on a separate file of {counted(len(result.test.data), 'row')}."
    elif resampling.holdout:
        share = share_text(resampling.holdout)
        how = f"To score this procedure, all of it was repeated without {share} of the rows, and tested on those."
    else:
        folds = result.run.division.folds
        how = f"The whole procedure was scored by nested cross-validation, with {folds} outer folds."
    if resampling.time:
        how += f" Every split trained only on rows that precede its test rows (by {resampling.time})."
    if resampling.groups:
        how += f" No split divided a group (by {resampling.groups})."
    if result.nested and result.run.division.rebalanced:
        how += " A few rows were dropped from the training sets, so that all had the same class counts."
    metric = scorer.metric
    return (
        f"{how} The {_title(scorer, metric)} was {score_text(result.assessment.scores().score, metric)} (95% bootstrap "
        f"interval {interval_text(result.evidence.interval(metric), metric)}), against "
        f"{score_text(result.baseline.score, metric)} for {result.baseline.how}."
    )


def _comparisons(result: FitResult) -> str:
    metric = result.run.scorer.metric
    scores = " and ".join(f"{each.name.replace('-', ' ')} {score_text(each.score, metric)}" for each in result.rivals)
    return f"On the same splits, scikit-learn's models with their default settings scored: {scores}." if scores else ""
