"""The options that commands share, and the records that they become.

An option that is not given is None, so that the records' own defaults apply and conflicts can be named.
"""

from typing import Any, TypeVar

import click

from svmcv.cli import values
from svmcv.cli.command import Decorator, Options, option, section
from svmcv.engine.machine import Machine, local_machine
from svmcv.errors import UsageError
from svmcv.settings import EngineName, Kernel, Resampling, Resources, Setting, SvmType
from svmcv.study import metrics
from svmcv.study.metrics import Scoring
from svmcv.study.study import Request

Record = TypeVar("Record", Setting, Resampling, Resources, Scoring)


def valued(kind: object, text: str, metavar: str | None = None, **more: Any) -> dict[str, Any]:
    return {"type": kind, "help": text, "metavar": metavar, **more}


def flag(text: str) -> dict[str, Any]:
    return {"is_flag": True, "help": text}


data_argument = click.argument("data", type=values.FILE)

TYPE = (
    "-s --svm-type",
    valued(
        values.numbered(SvmType), "0 c-svc (default), 1 nu-svc, 2 one-class; for regression 3 epsilon-svr, 4 nu-svr."
    ),
)
KERNEL = (
    "-t --kernel",
    valued(
        values.numbered(Kernel, poly=Kernel.POLYNOMIAL),
        "0 linear, 1 polynomial, 2 rbf (default), 3 sigmoid, 4 precomputed.",
    ),
)
model_options = section(
    "Model, as in svm-train",
    TYPE,
    KERNEL,
    ("-c --cost c", valued(values.POSITIVE, "C (default 1). Powers work: 2^5.")),
    ("-g --gamma", valued(values.POSITIVE, "γ (default 1 / features).")),
    ("-d --degree", valued(values.whole(0), "The polynomial's degree (default 3).")),
    ("-r --coef0", valued(values.ANY_NUMBER, "The constant in the polynomial and sigmoid kernels (default 0).")),
    ("-n --nu", valued(values.number("above 0 and at most 1", lambda nu: 0 < nu <= 1), "ν (default 0.5).")),
    ("-p --epsilon p", valued(values.number("0 or more", lambda p: p >= 0), "ε of epsilon-svr (default 0.1).")),
    ("-e --tolerance", valued(values.POSITIVE, "The stopping tolerance (default 0.001).")),
    ("--shrinking", valued(values.SWITCH, "Shrinking (default 1). Also -h 0.")),
    ("-b --probability", valued(values.SWITCH, "Estimate probabilities (default 0).")),
    ("--weight", valued(values.WEIGHT, "Multiply C for one class. Also -w1 10.", multiple=True)),
    ("--balanced", flag("Weight each class inversely to its share of each training set.")),
    ("--scale scaled", flag("Scale each feature to [-1, 1], by the training rows of each split alone.")),
    ("--scale-range", valued(values.INTERVAL, "Scale to this range; 0,1 keeps rows sparse.")),
)

SEED = ("--seed", valued(values.whole(0), "The seed (default 1, which gives the folds of svm-train -v)."))
GROUPS = ("--groups", valued(values.FILE, "Keep each group on one side: by qid, or by a name a line.", "qid|FILE"))
NO_SHUFFLE = ("--no-shuffle", flag("Split into consecutive blocks."))
split_options = section(
    "Splits",
    ("-k -v --folds", valued(values.whole(2), "The number of folds (default 5).")),
    ("--loo", flag("Leave one row, or one group, out at a time.")),
    ("--holdout", valued(values.SHARE, "Test once, on this share of the rows.")),
    ("--repeats", valued(values.whole(1, 1000), "Repeat with the following seeds.")),
    NO_SHUFFLE,
    GROUPS,
    SEED,
)

METRIC = (
    "--metric",
    valued(
        click.Choice(metrics.NAMES, case_sensitive=False),
        "accuracy (default), balanced-accuracy, f1, macro-f1, precision, recall, mcc, auc; "
        "for regression mse (default), rmse, mae, r2.",
        "NAME",
    ),
)
POSITIVE = (
    "--positive",
    valued(values.ANY_NUMBER, "The class that f1, precision, recall and auc are about (default: the larger).", "LABEL"),
)
CONFUSION = ("--confusion", flag("Show the confusion matrix, with each class's precision and recall."))
PREDICTIONS = ("--predictions", valued(values.FILE, "Write row, fold, label and prediction as CSV (or .tsv).", "FILE"))
PLOT = ("--plot", valued(values.FILE, "Draw the scores into a .png, .svg or .pdf.", "FILE"))
scoring_options = section("Scoring", METRIC, POSITIVE, CONFUSION, PREDICTIONS, PLOT)

JOBS = ("-j --jobs", valued(values.whole(1, 4096), "How many cores to use (default: all)."))
MEMORY = ("--memory", valued(values.SIZE, "The limit for the whole run (default: half of what is available)."))
CACHE = ("-m --cache cache_mb", valued(values.POSITIVE, "Cap LIBSVM's kernel cache in each worker.", "MB"))
QUIET = ("-q --quiet", flag("No progress bar and no notes."))
FORCE = ("--force", flag("Replace an existing output file, whatever it holds."))
TRUST = ("--trust-indices", flag("Go on when the rows seem to count features from another base than in training."))
running_options = section(
    "Running",
    JOBS,
    MEMORY,
    CACHE,
    (
        "--engine",
        valued(
            click.Choice([name.value for name in EngineName]),
            "native is one svm_cross_validation call, folds trains each split, auto (default) chooses.",
            "NAME",
        ),
    ),
    (
        "--cell-timeout",
        valued(
            values.number("a time in seconds", lambda s: 0 < s < 1e8), "Stop a setting that takes longer.", "SECONDS"
        ),
    ),
    ("--scheduler", valued(click.STRING, "Run on this Dask cluster.", "ADDRESS")),
    FORCE,
    QUIET,
)


def format_option(*forms: str) -> Decorator:
    text = f"table (default), {', '.join(forms)}."
    kind = click.Choice(["table", *forms], case_sensitive=False)
    return option("-f", "--format", "form", type=kind, default="table", metavar="NAME", help=text)


def filled(record: Record, options: Options) -> Record:
    given = {field: options[field] for field in record._fields if options.get(field) is not None}
    return record._replace(**given)


def setting_from(options: Options, base: Setting | None = None) -> Setting:
    base = base or Setting()
    weights = dict(options["weight"])
    if len(weights) < len(options["weight"]):
        raise UsageError("-w is given twice for one label.")
    setting = filled(base, options)._replace(
        weights=tuple(sorted((dict(base.weights) | weights).items())),
        balanced=options["balanced"] or base.balanced,
        scale=options["scale_range"] or ((-1.0, 1.0) if options["scaled"] else base.scale),
    )
    if (setting.weights or setting.balanced) and setting.svm_type is not SvmType.C_SVC:
        name = "--balanced" if setting.balanced else "-w"
        raise UsageError(f"{name} has no effect with -s {setting.svm_type.word}: LIBSVM weights only c-svc.")
    if setting.scale and setting.kernel is Kernel.PRECOMPUTED:
        raise UsageError("--scale cannot be combined with -t 4: a precomputed kernel has no features to scale.")
    return setting


def resampling_from(options: Options) -> Resampling:
    given = {
        "-k": options.get("folds"),
        "--loo": options.get("loo"),
        "--holdout": options.get("holdout"),
        "--repeats": (options.get("repeats") or 1) > 1,
        "--no-shuffle": options.get("no_shuffle"),
    }
    for one, other, reason in (
        ("-k", "--loo", "each chooses the splits"),
        ("-k", "--holdout", "each chooses the splits"),
        ("--loo", "--holdout", "each chooses the splits"),
        ("--loo", "--repeats", "every repeat would have the same splits"),
        ("--no-shuffle", "--repeats", "every repeat would have the same splits"),
    ):
        if given[one] and given[other]:
            raise UsageError(f"{one} cannot be combined with {other}: {reason}.")
    return filled(Resampling(shuffle=not given["--no-shuffle"]), options)


def machine_from(options: Options) -> Machine:
    return local_machine(options.get("jobs"), options["memory"])


def request_from(options: Options) -> Request:
    resources = filled(Resources(), options)
    resources = resources._replace(engine=EngineName(resources.engine))
    return Request(
        options["data"], setting_from(options), resampling_from(options), filled(Scoring(), options), resources
    )
