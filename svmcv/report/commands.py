"""A search's winner as commands to paste into a shell."""

import os

from svmcv.jobs.grid import GridResult
from svmcv.learners.spelling import setting_options
from svmcv.recipe.scale import Scale
from svmcv.recipe.target import ScaleTarget
from svmcv.scoring.scorer import Scorer
from svmcv.search.search import Cell
from svmcv.settings import Resampling, SvmType
from svmcv.words import command_text, number_text


def winner_commands(result: GridResult, best: Cell) -> dict[str, str]:
    run, searched = result.run, result.space.fields
    experiment, source = run.experiment, run.experiment.source.path
    # The default γ needs no option: the same file gives the same default.
    svm = best.svm if "gamma" in (*searched, *experiment.model.given) else best.svm._replace(gamma=0.0)
    schema, model_options = run.data.schema, experiment.model
    recipe = run.recipe
    if schema.columns:  # a table gets its scaling unasked
        unasked = {Scale: not model_options.scale, ScaleTarget: not model_options.scale_target}
        recipe = tuple(step for step in recipe if not unasked.get(type(step)))
    options = [*experiment.source.table_options(), *setting_options(svm, recipe, schema, searched)]
    if model_options.no_scale:
        options.append("--no-scale")
    if schema.columns and model_options.svm_type is SvmType.C_SVC:
        options += ["-s", "0"]
    ungrouped = [] if schema.group is None else ["--drop", schema.group]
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
        "cv": _command("cv", path, [*options, *_split_options(experiment.resampling), *scoring]),
        "train": _command("train", path, [*options, *ungrouped, "-o", f"{model}.model"]),
    }


def _split_options(resampling: Resampling) -> list[str]:
    default, words = Resampling(), []
    for option, field in (("-k", "folds"), ("--holdout", "holdout"), ("--repeats", "repeats"), ("--seed", "seed")):
        if getattr(resampling, field) != getattr(default, field):
            words += [option, number_text(getattr(resampling, field))]
    flags = {"--loo": resampling.loo, "--no-shuffle": not resampling.shuffle, "--rebalance": resampling.rebalance}
    flags["--stratify"] = resampling.stratify
    words += [flag for flag, given in flags.items() if given]
    return [*words, "--groups", resampling.groups] if resampling.groups else words


def _metric_options(scorer: Scorer) -> list[str]:
    is_default = len(scorer.metrics) == 1 and scorer.metric.is_libsvms
    return [] if is_default else ["--metric", ",".join(metric.name for metric in scorer.metrics)]


def _command(command: str, path: str, options: list[str]) -> str:
    path = os.path.join(".", path) if path.startswith("-") and path != "-" else path
    return command_text(["svmcv", command, path, *options])
