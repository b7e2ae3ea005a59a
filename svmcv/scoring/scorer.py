"""How a run is scored: what the user asked for, checked against the data."""

from collections.abc import Collection
from typing import NamedTuple

from svmcv.data.schema import Schema
from svmcv.errors import UsageError
from svmcv.learners.learner import Details
from svmcv.scoring.metrics import ACCURACY, METRICS, MSE, Metric
from svmcv.scoring.tally import Tally
from svmcv.settings import SvmType
from svmcv.words import listed


class Scoring(NamedTuple):
    """What the user asked for."""

    metrics: tuple[str, ...] = ()
    positive: str | None = None
    confusion: bool = False


class Scorer(NamedTuple):
    metrics: tuple[Metric, ...]  # the first is the one that tunes
    positive: float | None = None  # the class that some of them are about
    positive_text: str = ""
    averaged: bool = False  # a metric that ranks is the mean of the folds' scores, and not pooled

    @property
    def metric(self) -> Metric:
        return self.metrics[0]

    @property
    def details(self) -> Details:
        """What the metrics need beside the predicted labels."""
        return Details(self.positive if any(metric.ranks for metric in self.metrics) else None)

    def pools(self, metric: Metric) -> bool:
        return not (metric.ranks and self.averaged)

    def tally(self) -> Tally:
        return Tally(regression=self.metric.regression, positive=self.positive)

    def title(self, metric: Metric) -> str:
        return f"{metric.name} of class {self.positive_text}" if metric.about_one_class else metric.name


def choose_scorer(scoring: Scoring, svm_type: SvmType, classes: Collection[float], schema: Schema) -> Scorer:
    metrics = tuple(METRICS[name] for name in scoring.metrics) or (MSE if svm_type.regresses else ACCURACY,)
    for metric in metrics:
        if metric.regression != svm_type.regresses:
            suitable = ", ".join(name for name, other in METRICS.items() if other.regression == svm_type.regresses)
            raise UsageError(
                f"--metric {metric.name} does not apply to -s {svm_type.word}. Its metrics are {suitable}."
            )
    if scoring.confusion and svm_type.regresses:
        raise UsageError("--confusion applies to classes, not to regression.")
    about_one = [metric for metric in metrics if metric.about_one_class]
    if not about_one:
        if scoring.positive is not None:
            suitable = ", ".join(name for name, metric in METRICS.items() if metric.about_one_class)
            raise UsageError(f"--positive applies only to --metric {suitable}; not to {metrics[0].name}.")
        return Scorer(metrics)
    classes = (-1.0, 1.0) if svm_type is SvmType.ONE_CLASS else classes
    for metric in about_one:
        if metric.ranks and len(classes) != 2:
            raise UsageError(f"--metric {metric.name} needs two classes, not {len(classes)}. Try macro-f1 or mcc.")
    if scoring.positive is None and len(classes) > 2:
        raise UsageError(
            f"--metric {about_one[0].name} scores one class of {len(classes)}. "
            "Name it with --positive, or use macro-f1."
        )
    positive = max(classes) if scoring.positive is None else find_class("--positive", scoring.positive, classes, schema)
    return Scorer(metrics, positive, schema.class_text(positive))


def find_class(option: str, text: str, classes: Collection[float], schema: Schema) -> float:
    """The label that an option names."""
    label = schema.find_class(text)
    if label is None or label not in classes:
        raise UsageError(
            f"{option}{'' if option == '-w' else ' '}{text} is not a class. {list_labels(classes, schema)}"
        )
    return label


def list_labels(classes: Collection[float], schema: Schema) -> str:
    return f"The labels are {listed([schema.class_text(label) for label in sorted(classes)])}."
