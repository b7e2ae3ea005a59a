"""A search's winner as commands to paste into a shell."""

import os
from collections.abc import Collection

from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.learners.spelling import setting_options
from svmcv.recipe.scale import ScaleToRange
from svmcv.recipe.target import ScaleTarget
from svmcv.resampling.run import Run
from svmcv.scoring.scorer import Scorer
from svmcv.settings import SvmType
from svmcv.words import command_text


def winner_commands(
    run: Run, winner: Setting, threshold: float | None, searched: Collection[str], model: str | None = None
) -> dict[str, str]:
    """The `cv` that scores it again, and the `train` that writes it to `model`."""
    experiment, schema = run.study.experiment, run.study.data.schema
    (svm, recipe), asked, source = winner, experiment.model, experiment.source.path
    assert isinstance(svm, Svm)
    # The default γ needs no option: the same file gives the same default.
    svm = svm if "gamma" in (*searched, *asked.given) else svm._replace(gamma=0.0)
    if schema.columns:  # a table gets its scaling unasked
        unasked = {ScaleToRange: not asked.scale, ScaleTarget: not asked.scale_target}
        recipe = tuple(step for step in recipe if not unasked.get(type(step)))
    options = [*experiment.source.table_options(), *setting_options(svm, recipe, schema, searched)]
    if experiment.resources.wants_fast:
        options.append("--fast")
    if asked.no_scale:
        options.append("--no-scale")
    if schema.columns and asked.svm_type is SvmType.C_SVC and not schema.classes:
        options += ["-s", "0"]
    for_train = [
        word
        for name in (schema.group, schema.time and schema.time.name)
        if name is not None
        for word in ("--drop", name)
    ]
    for_train += [
        *experiment.resampling.words(["seed"]),
        *(["--store-probabilities"] * bool(asked.store_probabilities)),
    ]
    path = "-" if source.startswith("/dev/") and not os.path.isfile(source) else source
    scorer = run.scorer.at(threshold)
    if experiment.scoring.normal is not None:
        options += ["--normal", experiment.scoring.normal]
    positive = ["--positive", scorer.positive_text]
    if scorer.threshold:
        options += ["--threshold", scorer.threshold.text, *positive]
    scoring = [*_metric_options(scorer), *(positive if scorer.depends_on_positive and not scorer.threshold else ())]
    return {
        "cv": command_on("cv", path, [*options, *experiment.resampling.words(), *scoring]),
        "train": command_on("train", path, [*options, *for_train, "-o", model or default_model_name(source)]),
    }


def default_model_name(data: str) -> str:
    """The data's name with .model, in the current folder, as svm-train names it."""
    name = "" if data.startswith("/dev/") and not os.path.isfile(data) else os.path.basename(data).lstrip("-")
    return f"{name or 'svm'}.model"


def _metric_options(scorer: Scorer) -> list[str]:
    is_default = len(scorer.metrics) == 1 and scorer.metric.is_libsvms
    return [] if is_default else ["--metric", ",".join(metric.name for metric in scorer.metrics)]


def command_on(command: str, path: str, options: list[str]) -> str:
    path = os.path.join(".", path) if path.startswith("-") and path != "-" else path
    return command_text(["svmcv", command, path, *options])
