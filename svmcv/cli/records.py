"""The shared options as typed records. Options that contradict each other are refused here."""

from svmcv.cli import values
from svmcv.cli.command import Given, record
from svmcv.cli.origin import remembered_command
from svmcv.errors import UsageError, require_extra
from svmcv.formats.source import Source
from svmcv.recipe.scale import ScaleToRange
from svmcv.scoring.scorer import ScoringOptions
from svmcv.search.space import AXES, SearchOptions
from svmcv.settings import EngineName, Resources
from svmcv.splits.options import SplitOptions, refuse_conflicts
from svmcv.study.request import Experiment, ModelOptions


def source_from(given: Given) -> Source:
    if given.get("header") and given.get("no_header"):
        raise UsageError("--header cannot be combined with --no-header.")
    return record(Source, given, header=False if given.get("no_header") else given.get("header"))


def test_from(given: Given, training: Source) -> Source | None:
    if given["test"] is None and given["test_sheet"] is not None:
        raise UsageError("--test-sheet needs the workbook. Add --test FILE.")
    return None if given["test"] is None else training.written_alike(given["test"], given["test_sheet"])


def model_from(given: Given) -> ModelOptions:
    scale = given.get("scale_range") or (
        ScaleToRange() if given.get("scaled") or given.get("scaler") == "range" else None
    )
    if given.get("scaler") not in (None, "range"):
        from svmcv.recipe.standardise import Standardise

        if scale:
            raise UsageError(f"--scaler {given['scaler']} cannot be combined with --scale or --scale-range.")
        scale = Standardise(robust=given["scaler"] == "robust")
    return record(ModelOptions, given, scale=scale)


def resampling_from(given: Given) -> SplitOptions:
    resampling = record(SplitOptions, given)
    # -k 5 is a choice of splits like any other, but --repeats 1 asks for nothing.
    refuse_conflicts([*resampling.changed, *(["folds"] if given.get("folds") else [])])
    return resampling


def scoring_from(given: Given) -> ScoringOptions:
    # svm_cross_validation gives only labels, so under --engine native the file of predictions has no more.
    details = bool(given.get("predictions")) and given.get("engine") is not EngineName.NATIVE
    return record(ScoringOptions, given, details=details)


def search_from(given: Given) -> SearchOptions:
    ranges = {axis.field: steps for axis in AXES if (steps := given[axis.option.strip("-").replace("-", "_")])}
    return record(SearchOptions, given, ranges={field: None if s == values.NULL else s for field, s in ranges.items()})


def experiment_from(given: Given, *, keeps_model: bool = False) -> Experiment:
    resources = record(Resources, given)
    if resources.fast and resources.engine in (EngineName.NATIVE, EngineName.FOLDS):
        raise UsageError(f"--fast cannot be combined with --engine {resources.engine}, which calls LIBSVM.")
    if resources.scheduler:
        require_extra("cluster", "distributed", "--scheduler")
    command = remembered_command() if keeps_model else ""
    return Experiment(
        source_from(given), model_from(given), resampling_from(given), scoring_from(given), resources, command
    )
