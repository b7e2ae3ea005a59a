"""Users' text, numbers and settings as a person reads them."""

from collections.abc import Collection

from svmcv.settings import Resampling, Setting
from svmcv.study.metrics import Metric
from svmcv.study.scores import Scores
from svmcv.study.study import Summary
from svmcv.words import SYMBOLS, counted, number_text

_PERCENTAGES = ("accuracy", "balanced-accuracy", "f1", "macro-f1", "precision", "recall")


def plain(text: str) -> str:
    """Control characters become visible, so that no file name or token can steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def is_percentage(metric: Metric) -> bool:
    return metric.name in _PERCENTAGES


def score_text(score: float | None, metric: Metric, *, unit: bool = True) -> str:
    if score is None:
        return "undefined"
    if is_percentage(metric):
        return f"{100 * score:.2f}{'%' * unit}"
    return f"{score:#.5g}".removesuffix(".") if metric.minimised or abs(score) >= 100 else f"{score:.4f}"


def spread_text(scores: Scores, metric: Metric, *, unit: bool = True) -> str:
    """The folds' mean and deviation, and how many folds that is if some have no score."""
    spread = "" if scores.std is None else f" ± {score_text(scores.std, metric, unit=False)}"
    some = f" ({len(scores.defined):,} of {len(scores.folds):,})" * (0 < len(scores.defined) < len(scores.folds))
    return score_text(scores.mean, metric, unit=unit) + spread + some if scores.folds else ""


def metric_text(metric: Metric) -> str:
    return metric.name + ("" if metric.positive is None else f" of class {number_text(metric.positive)}")


def data_text(data: Summary) -> str:
    classes = f", {counted(data.classes, 'class')}" if data.classes else ""
    return f"{data.name}: {counted(data.rows, 'row')}, {counted(data.features, 'feature')}{classes}"


def setting_text(setting: Setting, searched: Collection[str] = ()) -> str:
    parts = [setting.svm_type.word, f"{setting.kernel.word} kernel"]
    parts += [
        f"{symbol} = {getattr(setting, field):.6g}"
        for field, symbol in (SYMBOLS | {"degree": "degree", "coef0": "coef0"}).items()
        if setting.uses(field) and field not in searched
    ]
    parts += [f"weight {weight:g} on class {label}" for label, weight in setting.weights]
    parts += ["balanced"] * setting.balanced + ["with probabilities"] * setting.probability
    if setting.scale:
        parts.append("scaled to [{:g}, {:g}]".format(*setting.scale))
    return ", ".join(parts)


def share_text(share: float) -> str:
    return f"{100 * share:.4g}%" if share < 1 else f"{share:.0f}-row"


def resampling_text(resampling: Resampling, rows: int) -> str:
    if resampling.holdout:
        parts = [f"{share_text(resampling.holdout)} hold-out"]
    elif resampling.loo or resampling.folds >= rows:
        parts = ["leave one group out" if resampling.groups else "leave-one-out"]
    else:
        parts = [f"{resampling.folds} folds"]
    if resampling.repeats > 1:
        parts[0] += f" × {resampling.repeats} repeats"
    if resampling.groups:
        parts.append(f"groups from {resampling.groups}")
    return ", ".join([*parts, f"seed {resampling.seed}" if resampling.shuffle else "not shuffled"])
