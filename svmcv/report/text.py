"""Users' text, numbers and settings as a person reads them."""

import os
import shlex
import sys
import textwrap
from collections.abc import Collection

from svmcv.settings import Resampling, Setting, counted, number_text
from svmcv.study.metrics import Metric
from svmcv.study.study import Summary

_PERCENTAGES = ("accuracy", "balanced-accuracy", "f1", "macro-f1", "precision", "recall")
_LETTERS = {"degree": "-d", "c": "-c", "nu": "-n", "gamma": "-g", "coef0": "-r", "p": "-p", "tolerance": "-e"}
_SYMBOLS = {"c": "C", "nu": "ν", "gamma": "γ", "degree": "degree", "coef0": "coef0", "p": "ε"}


def plain(text: str) -> str:
    """Control characters become visible, so that no file name or token can steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def tell(message: str, kind: str = "") -> None:
    """A line on stderr. It is wrapped only for a terminal, so that scripts can search it."""
    text = plain(f"{kind}: {message}" if kind else message)
    if sys.stderr.isatty():
        width = max(os.get_terminal_size(2).columns or 80, 20)
        text = textwrap.fill(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    print(text, file=sys.stderr, flush=True)


def is_percentage(metric: Metric) -> bool:
    return metric.name in _PERCENTAGES


def score_text(score: float | None, metric: Metric, *, unit: bool = True) -> str:
    if score is None:
        return "undefined"
    if is_percentage(metric):
        return f"{100 * score:.2f}{'%' * unit}"
    return f"{score:#.5g}".removesuffix(".") if metric.minimised or abs(score) >= 100 else f"{score:.4f}"


def spread_text(mean: float | None, std: float | None, metric: Metric, *, unit: bool = True) -> str:
    spread = "" if std is None else f" ± {score_text(std, metric, unit=False)}"
    return score_text(mean, metric, unit=unit) + spread


def metric_text(metric: Metric) -> str:
    return metric.name + ("" if metric.positive is None else f" of class {number_text(metric.positive)}")


def data_text(data: Summary) -> str:
    classes = f", {counted(data.classes, 'class')}" if data.classes else ""
    return f"{data.name}: {counted(data.rows, 'row')}, {counted(data.features, 'feature')}{classes}"


def setting_text(setting: Setting, searched: Collection[str] = ()) -> str:
    parts = [setting.svm_type.word, f"{setting.kernel.word} kernel"]
    parts += [
        f"{symbol} = {getattr(setting, field):.6g}"
        for field, symbol in _SYMBOLS.items()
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


def setting_options(setting: Setting, searched: Collection[str]) -> list[str]:
    """The options that give exactly this setting, in svm-train's spelling where it has one."""
    default, words = Setting(), []
    for option, field in (("-s", "svm_type"), ("-t", "kernel"), *((v, k) for k, v in _LETTERS.items())):
        if setting.uses(field) and (field in searched or getattr(setting, field) != getattr(default, field)):
            words += [option, number_text(getattr(setting, field))]
    for label, weight in setting.weights:
        words += [f"-w{label}", number_text(weight)]
    words += ["-h", "0"] * (not setting.shrinking) + ["-b", "1"] * setting.probability
    words += ["--balanced"] * setting.balanced
    if setting.scale:
        words += (
            ["--scale"] if setting.scale == (-1, 1) else ["--scale-range", ",".join(map(number_text, setting.scale))]
        )
    return words


def scoring_options(resampling: Resampling, metric: Metric) -> list[str]:
    default, words = Resampling(), []
    for option, field in (
        ("-k", "folds"),
        ("--holdout", "holdout"),
        ("--repeats", "repeats"),
        ("--seed", "seed"),
    ):
        if getattr(resampling, field) != getattr(default, field):
            words += [option, number_text(getattr(resampling, field))]
    words += ["--loo"] * resampling.loo + ["--no-shuffle"] * (not resampling.shuffle)
    words += ["--groups", resampling.groups] if resampling.groups else []
    words += ["--metric", metric.name] * (metric.name not in ("accuracy", "mse"))
    return words + ([] if metric.positive is None else ["--positive", number_text(metric.positive)])


def shell_command(command: str, path: str, options: list[str]) -> str:
    path = os.path.join(".", path) if path.startswith("-") and path != "-" else path
    return " ".join(map(_quoted, ["svmcv", command, path, *options]))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    escaped = (chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(escaped)}'"
