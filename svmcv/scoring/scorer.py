"""How a run is scored: what the user asked for, checked against the data."""

from collections.abc import Collection
from typing import Final, Literal, NamedTuple

from svmcv.data.schema import Schema
from svmcv.errors import UsageError
from svmcv.learners.learner import Details
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.threshold import Threshold
from svmcv.scoring.metrics import ACCURACY, AUC, METRICS, MSE, Metric
from svmcv.scoring.tally import Tally
from svmcv.settings import PlotKind, SvmType
from svmcv.words import listed

TUNE: Final = "tune"
_CURVES = {PlotKind.ROC: "auc", PlotKind.PR: "average-precision"}  # a plotted curve brings its metric


class ScoringOptions(NamedTuple):
    """What the user asked for."""

    metrics: tuple[str, ...] = ()
    positive: str | None = None
    confusion: bool = False
    threshold: float | Literal["tune"] | None = None
    normal: str | None = None
    interval: bool = False
    permutations: int = 0
    details: bool = False  # an output shows the decision values and probabilities, where there are any
    plot_kind: PlotKind = PlotKind.SCORES


class Scorer(NamedTuple):
    metrics: tuple[Metric, ...]  # the first is the one that tunes
    positive: float | None = None  # the class that some of them, a threshold or the decision values are about
    positive_text: str = ""
    classes: tuple[float, ...] = ()  # ascending
    folds_can_rank: bool = False  # a metric that ranks is then the mean of the folds' scores, and not pooled
    folds_are_small: bool = False  # they lack classes, or rows, so their own scores mean something else
    threshold: Threshold | None = None
    shown: Details = Details()  # what an output needs beside the predicted labels

    @property
    def metric(self) -> Metric:
        return self.metrics[0]

    @property
    def threshold_metric(self) -> Metric:
        """The one for which a threshold is tuned. A threshold leaves the others before it unchanged."""
        return next((metric for metric in self.metrics if metric.counts_classes), self.metric)

    @property
    def tunes_threshold(self) -> bool:
        return self.threshold is not None and self.threshold.value is None

    @property
    def depends_on_positive(self) -> bool:
        is_used = self.threshold is not None or any(metric.about_one_class for metric in self.metrics)
        return is_used and self.positive is not None

    @property
    def details(self) -> Details:
        """All that is needed beside the predicted labels."""
        ranked = self.classes if self.positive is None or len(self.classes) > 2 else (self.positive,)
        scored = Details(
            ranked if any(metric.ranks for metric in self.metrics) else (),
            self.classes if any(metric.needs_probabilities for metric in self.metrics) else (),
        )
        return scored | self.shown | (self.threshold.details if self.threshold else Details())

    def for_choosing(self) -> "Scorer":
        """The scorer without what only a report needs, so that a search is no slower for it."""
        metrics = (self.metric, self.threshold_metric) if self.tunes_threshold else (self.metric,)
        return self._replace(metrics=tuple(dict.fromkeys(metrics)), shown=Details())

    def at(self, value: float | None) -> "Scorer":
        """The scorer with its threshold, if it has one, at this value."""
        return self._replace(threshold=self.threshold and self.threshold._replace(value=value))

    def pools(self, metric: Metric) -> bool:
        return not (metric.ranks and self.folds_can_rank)

    def folds_carry(self, metric: Metric) -> bool:
        """Whether a fold's score estimates the same thing as the whole run's. Only then can they be averaged."""
        return self.folds_can_rank if metric.ranks else metric.is_mean_of_rows or not self.folds_are_small

    def tally(self) -> Tally:
        return Tally(regression=self.metric.regression, positive=self.positive, details=self.details)

    def title(self, metric: Metric) -> str:
        if not metric.about_one_class:
            return metric.name
        return f"{metric.name} of " + (
            "each class against the rest" if self.positive is None else f"class {self.positive_text}"
        )


def choose_scorer(scoring: ScoringOptions, svm: Svm, classes: Collection[float], schema: Schema) -> Scorer:
    svm_type = svm.svm_type
    classes = (-1.0, 1.0) if svm_type is SvmType.ONE_CLASS else classes if svm_type.classifies else ()
    _check_plot(scoring.plot_kind, svm, len(classes))
    scorer = Scorer(_metrics(scoring, svm), classes=tuple(sorted(map(float, classes))))
    averages_auc = scoring.positive is None and len(classes) > 2
    about_one = next(
        (each for each in scorer.metrics if each.about_one_class and not (each is AUC and averages_auc)), None
    )
    wants_details = scoring.details or scoring.plot_kind is PlotKind.CALIBRATION
    shows_decisions = wants_details and len(classes) == 2
    estimates = svm.probability and svm.classifies
    if scoring.threshold is not None:
        _check_threshold(scoring.threshold, scorer.threshold_metric, len(classes), of_probability=estimates)
    if about_one and scoring.positive is None and len(classes) > 2:
        raise UsageError(
            f"--metric {about_one.name} scores one class of {len(classes)}. Name it with --positive, or use macro-f1."
        )
    if about_one or shows_decisions or scoring.threshold is not None:
        named = scoring.positive
        positive = max(classes) if named is None else find_class("--positive", named, classes, schema)
        scorer = scorer._replace(positive=positive, positive_text=schema.class_word(positive))
        if scoring.threshold is not None:
            [negative] = set(classes) - {positive}
            value = None if scoring.threshold == TUNE else scoring.threshold
            scorer = scorer._replace(threshold=Threshold(value, positive, negative, estimates))
    elif scoring.positive is not None:
        suitable = ", ".join(name for name, metric in METRICS.items() if metric.about_one_class)
        raise UsageError(
            f"--positive applies only to --threshold and to --metric {suitable}; not to {scorer.metric.name}."
        )
    decisions = (scorer.positive,) if shows_decisions and scorer.positive is not None else ()
    return scorer._replace(shown=Details(decisions, scorer.classes if wants_details and estimates else ()))


def _metrics(scoring: ScoringOptions, svm: Svm) -> tuple[Metric, ...]:
    svm_type = svm.svm_type
    metrics = [METRICS[name] for name in scoring.metrics] or [MSE if svm_type.regresses else ACCURACY]
    for metric in metrics:
        if metric.regression != svm_type.regresses:
            suitable = ", ".join(name for name, other in METRICS.items() if other.regression == svm_type.regresses)
            raise UsageError(
                f"--metric {metric.name} does not apply to -s {svm_type.word}. Its metrics are {suitable}."
            )
        if metric.needs_probabilities and not (svm.classifies and svm.probability):
            raise UsageError(f"--metric {metric.name} needs the probabilities of a classifier. Add -b 1.")
    if scoring.confusion and svm_type.regresses:
        raise UsageError("--confusion applies to classes, not to regression.")
    if scoring.plot_kind in _CURVES:
        metrics.append(METRICS[_CURVES[scoring.plot_kind]])
    return tuple(dict.fromkeys(metrics))


def _check_plot(kind: PlotKind, svm: Svm, classes: int) -> None:
    needs = {
        **dict.fromkeys((*_CURVES, PlotKind.CONFUSION), (classes > 0, "classes")),
        PlotKind.CALIBRATION: (svm.classifies and svm.probability, "classes and their probabilities, from -b 1"),
        PlotKind.RESIDUALS: (svm.svm_type.regresses, "a regression"),
    }
    if kind in needs and not needs[kind][0]:
        raise UsageError(f"--plot-kind {kind} needs {needs[kind][1]}.")


def _check_threshold(threshold: float | str, metric: Metric, classes: int, *, of_probability: bool) -> None:
    if classes != 2:
        raise UsageError(f"--threshold decides between two classes, and here there are {classes or 'none'}.")
    if threshold == TUNE and (metric.one_sided or not metric.counts_classes):
        why = "is best at an extreme one" if metric.one_sided else "does not depend on it"
        raise UsageError(
            f"--threshold tune cannot go by {metric.name}, which {why}. Use --metric f1,{metric.name}, or "
            "balanced-accuracy or mcc in place of f1."
        )
    if of_probability and isinstance(threshold, float) and not 0 < threshold < 1:
        raise UsageError(f"with -b 1, --threshold is a probability between 0 and 1, and not {threshold:g}.")


def find_class(option: str, text: str, classes: Collection[float], schema: Schema) -> float:
    """The label that an option names."""
    label = schema.find_class(text)
    if label is None or label not in classes:
        raise UsageError(
            f"{option}{'' if option == '-w' else ' '}{text} is not a class. {list_labels(classes, schema)}"
        )
    return label


def list_labels(classes: Collection[float], schema: Schema) -> str:
    return f"The labels are {listed([schema.class_word(label) for label in sorted(classes)])}."
