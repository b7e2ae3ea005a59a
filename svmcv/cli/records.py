"""The shared options as typed records. Options that contradict each other are refused here."""

from svmcv.cli import values
from svmcv.cli.command import Given, record
from svmcv.errors import UsageError, require_extra
from svmcv.formats.source import Source
from svmcv.jobs.requests import Experiment, ModelOptions
from svmcv.recipe.scale import Scale
from svmcv.scoring.scorer import Scoring
from svmcv.search.space import AXES, SearchOptions
from svmcv.settings import EngineName, Resampling, Resources

_CONFLICTS = (
    ("-k", "--loo", "each chooses the splits"),
    ("-k", "--holdout", "each chooses the splits"),
    ("--loo", "--holdout", "each chooses the splits"),
    ("--loo", "--repeats", "every repeat would have the same splits"),
    ("--no-shuffle", "--repeats", "every repeat would have the same splits"),
    ("--stratify", "--loo", "each group is a fold of its own"),
    ("--stratify", "--no-shuffle", "consecutive blocks leave no choice"),
)


def source_from(given: Given) -> Source:
    if given.get("header") and given.get("no_header"):
        raise UsageError("--header cannot be combined with --no-header.")
    return record(Source, given, header=False if given.get("no_header") else given.get("header"))


def model_from(given: Given) -> ModelOptions:
    return record(ModelOptions, given, scale=given["scale_range"] or (Scale() if given["scaled"] else None))


def resampling_from(given: Given) -> Resampling:
    resampling = record(Resampling, given, shuffle=not given.get("no_shuffle"))
    asked = {
        "-k": given.get("folds"),
        "--loo": resampling.loo,
        "--holdout": resampling.holdout,
        "--repeats": resampling.repeats > 1,
        "--no-shuffle": not resampling.shuffle,
        "--stratify": resampling.stratify,
    }
    if resampling.stratify and not resampling.groups:
        raise UsageError("--stratify applies only to --groups. Without groups, the classes are always stratified.")
    for one, other, reason in _CONFLICTS:
        if asked[one] and asked[other]:
            raise UsageError(f"{one} cannot be combined with {other}: {reason}.")
    return resampling


def scoring_from(given: Given) -> Scoring:
    # svm_cross_validation gives only labels, so under --engine native the file of predictions has no more.
    details = bool(given.get("predictions")) and given.get("engine") is not EngineName.NATIVE
    return record(Scoring, given, details=details)


def search_from(given: Given) -> SearchOptions:
    ranges = {axis.field: steps for axis in AXES if (steps := given[axis.option.strip("-").replace("-", "_")])}
    return record(SearchOptions, given, ranges={field: None if s == values.NULL else s for field, s in ranges.items()})


def experiment_from(given: Given) -> Experiment:
    resources = record(Resources, given)
    if resources.scheduler:
        require_extra("cluster", "distributed", "--scheduler")
    return Experiment(source_from(given), model_from(given), resampling_from(given), scoring_from(given), resources)
