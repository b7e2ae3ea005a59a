import shlex
from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, Given, Section, flag, record, repeatable, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_delivery, deliver, write_reports
from svmcv.errors import UsageError
from svmcv.jobs.compare import CompareRequest, compare_models
from svmcv.learners import scikit
from svmcv.report.compare import REPORT
from svmcv.resampling.candidates import Candidate, InnerSearch
from svmcv.resampling.procedure import INNER_FOLDS
from svmcv.settings import Kernel
from svmcv.study.request import ModelOptions

_SVMS = {f"svm-{kernel.word}": kernel for kernel in Kernel}
_ALIASES = {
    **{kernel.word: name for name, kernel in _SVMS.items()},
    "poly": "svm-polynomial",
    "logistic": "logistic-regression",
    "ridge": "ridge-regression",
    "knn": "nearest-neighbours",
    "tree": "decision-tree",
    "bayes": "naive-bayes",
    "forest": "random-forest",
    "boosting": scikit.BOOSTING,
}
_TUNING = Section("Search, for --tune", [options.INNER, *options.SEARCH.options])


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.DROP,
        repeatable(
            "--model models",
            values.TEXT,
            f"A model to compare; repeat it for more. LIBSVM options in quotes, or one of {', '.join(_ALIASES)}.",
            "NAME",
        ),
        flag("--tune", "Tune each SVM inside each fold, as nested does."),
        options.SPLIT["folds"],
        options.SPLIT["groups"],
        options.TYPE,
        options.SCALE,
        options.METRIC,
        options.PLOT,
        options.formats("json", "csv", "tsv", "markdown"),
    ],
    options.TABLES,
    _TUNING,
    options.SPLITS,
    options.MODEL,
    options.RECIPE,
    Section("Scoring", [option for option in options.SCORING.options if option is not options.CONFUSION]),
    Section("Output", [options.PLOT, options.PLOT_KIND, options.FORCE, options.QUIET]),
    options.RUNNING,
)
def compare(**given: Any) -> int:
    """Compare models on the same splits.

    Shows a hold-out score (25%, or --holdout) beside the k-fold score, and tests each model against the best. By
    default: LIBSVM with the rbf and linear kernels, and five scikit-learn models from the compare extra.

    \b
    Examples:
      svmcv compare data.txt --scale -k 10
      svmcv compare data.txt --model rbf --model "-t poly -d 2" --model forest
      svmcv compare data.txt --tune --search climb --model rbf --model linear
    """
    experiment = records.experiment_from(given | {"holdout": None})
    candidates = [_candidate(text) for text in given["models"] or ()]
    request = record(CompareRequest, given, experiment=experiment, candidates=candidates, tuning=_tuning(given))
    delivery = record(Delivery, given)
    check_delivery(delivery, experiment, journal=given["resume"])
    teller = NoteTeller(delivery)
    with teller.watching() as observer:
        result = compare_models(request, observer)
    return deliver(REPORT, result, result.run, delivery, teller, lambda: write_reports(delivery, result, None))


def _tuning(given: Given) -> InnerSearch | None:
    search = records.search_from(given)
    if given["tune"]:
        return InnerSearch(search, given["inner"] or INNER_FOLDS)
    for option in _TUNING.options:
        if given[option.field] is not None:
            raise UsageError(f"{option.names.split()[0]} applies only to --tune.")
    return None


@click.command(cls=Command, add_help_option=False)
@with_options([*options.MODEL.options, *options.RECIPE.options])
def _model_parser() -> None:
    """A command that only parses the text of a --model."""


def _candidate(text: str) -> Candidate:
    name = text.lower().replace("_", "-").replace(" ", "-")
    name = _ALIASES.get(name, name)
    if name in scikit.NAMES:
        return Candidate(name)
    if name in _SVMS:
        return Candidate(name, ModelOptions(kernel=_SVMS[name]))
    if not text.startswith("-"):
        raise UsageError(f"--model {text}: give LIBSVM options in quotes, or one of {', '.join(_ALIASES)}.")
    try:
        given = _model_parser.make_context("--model", shlex.split(text)).params
    except click.UsageError as error:
        raise UsageError(f"--model '{text}': {error.format_message()}") from error
    except ValueError as error:
        raise UsageError(f"--model '{text}': {error}.") from error
    return Candidate(f"svm {' '.join(text.split())}", records.model_from(given))
