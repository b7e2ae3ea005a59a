"""A search's winner as commands to paste into a shell."""

import os

from svmcv.jobs.grid import GridResult
from svmcv.learners.spelling import setting_options
from svmcv.recipe.scale import Scale
from svmcv.recipe.target import ScaleTarget
from svmcv.scoring.scorer import Scorer
from svmcv.search.cell import Cell
from svmcv.settings import SvmType
from svmcv.words import command_text


def winner_commands(result: GridResult, best: Cell) -> dict[str, str]:
    run, searched = result.run, result.space.fields
    experiment, source = run.study.experiment, run.study.experiment.source.path
    # The default γ needs no option: the same file gives the same default.
    svm = best.svm if "gamma" in (*searched, *experiment.model.given) else best.svm._replace(gamma=0.0)
    schema, model_options = run.study.data.schema, experiment.model
    recipe = run.study.recipe
    if schema.columns:  # a table gets its scaling unasked
        unasked = {Scale: not model_options.scale, ScaleTarget: not model_options.scale_target}
        recipe = tuple(step for step in recipe if not unasked.get(type(step)))
    options = [*experiment.source.table_options(), *setting_options(svm, recipe, schema, searched)]
    if experiment.resources.wants_fast:
        options.append("--fast")
    if model_options.no_scale:
        options.append("--no-scale")
    if schema.columns and model_options.svm_type is SvmType.C_SVC:
        options += ["-s", "0"]
    for_train = [word for name in (schema.group, schema.time) if name is not None for word in ("--drop", name)]
    for_train += experiment.resampling.words(["seed"])
    path = "-" if source.startswith("/dev/") and not os.path.isfile(source) else source
    model = os.path.basename(path).lstrip("-") or "svm"
    scorer = run.scorer.at(best.scores.threshold)
    if experiment.scoring.normal is not None:
        options += ["--normal", experiment.scoring.normal]
    positive = ["--positive", scorer.positive_text]
    if scorer.threshold:
        options += ["--threshold", scorer.threshold.text, *positive]
    scoring = [*_metric_options(scorer), *(positive if scorer.depends_on_positive and not scorer.threshold else ())]
    return {
        "cv": _command("cv", path, [*options, *experiment.resampling.words(), *scoring]),
        "train": _command("train", path, [*options, *for_train, "-o", f"{model}.model"]),
    }


def _metric_options(scorer: Scorer) -> list[str]:
    is_default = len(scorer.metrics) == 1 and scorer.metric.is_libsvms
    return [] if is_default else ["--metric", ",".join(metric.name for metric in scorer.metrics)]


def _command(command: str, path: str, options: list[str]) -> str:
    path = os.path.join(".", path) if path.startswith("-") and path != "-" else path
    return command_text(["svmcv", command, path, *options])
