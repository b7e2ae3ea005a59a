"""A search's winner as commands to paste into a shell."""

import os
import shlex
import sys
from collections.abc import Collection

from svmcv.settings import LETTERS, Resampling, Setting
from svmcv.study.grid import GridResult
from svmcv.study.metrics import Metric
from svmcv.study.search import Cell
from svmcv.words import number_text


def winner_commands(result: GridResult, best: Cell) -> dict[str, str]:
    request, searched = result.run.request, [axis.field for axis in result.spec.axes]
    # The default γ needs no option: the same file gives the same default.
    setting = best.setting if "gamma" in searched else best.setting._replace(gamma=request.setting.gamma)
    options = setting_options(setting, searched)
    path = "-" if request.path.startswith("/dev/") and not os.path.isfile(request.path) else request.path
    model = os.path.basename(path).lstrip("-") or "svm"
    return {
        "cv": _command("cv", path, options + _assessment_options(request.resampling, result.run.metric)),
        "train": _command("train", path, [*options, "-o", f"{model}.model"]),
    }


def setting_options(setting: Setting, searched: Collection[str]) -> list[str]:
    """The options that give exactly this setting, in svm-train's spelling where it has one."""
    default, words = Setting(), []
    for option, field in (("-s", "svm_type"), ("-t", "kernel"), *((v, k) for k, v in LETTERS.items())):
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


def _assessment_options(resampling: Resampling, metric: Metric) -> list[str]:
    default, words = Resampling(), []
    for option, field in (("-k", "folds"), ("--holdout", "holdout"), ("--repeats", "repeats"), ("--seed", "seed")):
        if getattr(resampling, field) != getattr(default, field):
            words += [option, number_text(getattr(resampling, field))]
    words += ["--loo"] * resampling.loo + ["--no-shuffle"] * (not resampling.shuffle)
    words += ["--groups", resampling.groups] if resampling.groups else []
    words += ["--metric", metric.name] * (not metric.is_default)
    return words + ([] if metric.positive is None else ["--positive", number_text(metric.positive)])


def _command(command: str, path: str, options: list[str]) -> str:
    path = os.path.join(".", path) if path.startswith("-") and path != "-" else path
    return " ".join(map(_quoted, ["svmcv", command, path, *options]))


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline([word])
    if word.isprintable():
        return shlex.quote(word)
    escaped = (chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(escaped)}'"
