"""The options that commands share. Each is named like the field of the record that it becomes (records.py)."""

import click

from svmcv.cli import values
from svmcv.cli.command import Option, Section, flag, repeatable, valued
from svmcv.formats.source import DATE_ORDERS, DECIMAL_MARKS
from svmcv.scoring.metrics import METRICS
from svmcv.search.space import MAX_EXPONENT
from svmcv.search.strategies import STRATEGIES
from svmcv.settings import EngineName, Kernel, PlotKind, SvmType
from svmcv.splits.options import SPLIT_OPTIONS, SplitOptions

DATA = click.argument("path", metavar="DATA", type=values.FILE)


def formats(*forms: str) -> Option:
    kind = click.Choice(["table", *forms], case_sensitive=False)
    return valued("-f --format form", kind, f"table (default), {', '.join(forms)}.", "NAME")


LABEL = valued("--label", click.STRING, "A table's column to predict (default: label, class, target or y).", "COL")
ID = valued("--id", click.STRING, "The column that names the rows. It is carried along, and not learned from.", "COL")
DROP = repeatable("--drop", values.TEXT, "Leave these columns out.", "COL,...")
CATEGORICAL = repeatable("--categorical", values.TEXT, "Take these columns as categories, as written.", "COL,...")
# How a file is written, which every command that reads a table can be told.
WRITING = [
    valued("--sheet", click.STRING, "The sheet of a workbook that has several.", "NAME"),
    valued("--delimiter", values.DELIMITER, "The sign between cells; or tab, or space for aligned columns.", "CHAR"),
    valued("--encoding", values.ENCODING, "The text's encoding, if it is not Unicode or Windows-1252.", "NAME"),
    flag("--header", "The table starts with the names of its columns."),
    flag("--no-header", "It starts with a row."),
    valued("--decimal", click.Choice(list(DECIMAL_MARKS)), "The decimal mark, where the numbers do not show it."),
    valued("--dates", click.Choice(DATE_ORDERS), "Day or month first, where the dates do not show it."),
]
TABLES = Section(
    "Tables",
    [
        LABEL,
        ID,
        DROP,
        CATEGORICAL,
        repeatable("--numeric", values.TEXT, "Take these columns as numbers, even if they look like ids.", "COL,..."),
        repeatable("--text", values.TEXT, "Take these columns as free text, and learn from their words.", "COL,..."),
        *WRITING,
    ],
)
TEST_SHEET = valued("--test-sheet", click.STRING, "The sheet of the workbook for --test.", "NAME")
NEW_TABLES = Section("Tables", [LABEL, CATEGORICAL, *WRITING])

TYPE = valued(
    "-s --svm-type",
    values.numbered(SvmType),
    "0 c-svc (default), 1 nu-svc, 2 one-class; for regression 3 epsilon-svr, 4 nu-svr.",
)
KERNEL = valued(
    "-t --kernel",
    values.numbered(Kernel, poly=Kernel.POLYNOMIAL),
    "0 linear, 1 polynomial, 2 rbf (default), 3 sigmoid, 4 precomputed.",
)
COST = valued(
    "-c --cost c",
    values.POSITIVE,
    "C, the price of an error (default 1). Powers work: 2^5, or 2**5 in Windows' cmd, which drops a ^.",
)
GAMMA = valued(
    "-g --gamma", values.POSITIVE, "γ, how local the kernel is (default 1 / features), such as 0.125, 2^-3 or 2**-3."
)
PROBABILITY = valued("-b --probability", values.SWITCH, "Estimate probabilities (default 0).")
BALANCED = flag("--balanced", "Weight each class inversely to its share of each training set.")
MODEL = Section(
    "Model, as in svm-train",
    [
        TYPE,
        KERNEL,
        COST,
        GAMMA,
        valued("-d --degree", values.whole(0), "The polynomial's degree (default 3)."),
        valued("-r --coef0", values.ANY_NUMBER, "The constant in the polynomial and sigmoid kernels (default 0)."),
        valued("-n --nu", values.number("above 0 and at most 1", lambda nu: 0 < nu <= 1), "ν (default 0.5)."),
        valued("-p --epsilon p", values.number("0 or more", lambda p: p >= 0), "ε of epsilon-svr (default 0.1)."),
        valued("-e --tolerance", values.POSITIVE, "The stopping tolerance (default 0.001)."),
        valued("--shrinking", values.SWITCH, "Shrinking (default 1). Also -h 0."),
        PROBABILITY,
        repeatable("--weight weights", values.WEIGHT, "Multiply C for one class. Also -w1 10."),
        BALANCED,
    ],
)

SCALE = flag("--scale scaled", "Scale each feature to [-1, 1]. Tables are scaled by default.")
RECIPE = Section(
    "Recipe, fitted on each training set",
    [
        SCALE,
        valued("--scale-range", values.SCALE, "Scale to this range; 0,1 keeps rows sparse."),
        valued(
            "--scaler",
            click.Choice(["range", "standard", "robust"]),
            "range is --scale. standard gives each number a variance of 1, and robust first shortens its tails.",
            "NAME",
        ),
        flag("--relevance", "Weight each feature by how much it matters."),
        flag("--scale-target", "Standardise a regression's target (the default for tables). Scores keep its units."),
        flag("--no-scale", "Leave a table's features and target as they are, and the target in compare."),
        valued("--select", values.whole(1), "Keep this many features, the best by F-test."),
    ],
)


def _split_option(field: str) -> Option:
    flags, text, takes, *_ = SPLIT_OPTIONS[field]
    names = f"{flags} {field}"
    if takes is None:
        return flag(names, text, gives=not SplitOptions._field_defaults[field])
    if isinstance(takes, range):
        return valued(names, values.whole(takes[0], takes[-1]), text)
    return valued(names, values.SHARE, text) if takes == "share" else valued(names, values.FILE, text, "SOURCE")


SPLIT = {field: _split_option(field) for field in SPLIT_OPTIONS}
SPLITS = Section("Splits", list(SPLIT.values()))

METRIC = repeatable(
    "--metric metrics",
    values.names(METRICS),
    "accuracy (default), balanced-accuracy, f1, macro-f1, precision, recall, specificity, mcc, kappa, auc, "
    "average-precision, log-loss; for regression mse (default), rmse, mae, r2. The first is the main one.",
    "NAME,...",
)
POSITIVE = valued(
    "--positive",
    click.STRING,
    "The class that f1, recall, auc and the like are about (default: the last in sorted order).",
    "LABEL",
)
CONFUSION = flag("--confusion", "Show the confusion matrix, with each class's precision and recall.")
THRESHOLD = valued(
    "--threshold",
    values.THRESHOLD,
    "Predict the positive class above this decision value, or under -b 1 this probability. "
    "tune chooses it on inner folds.",
)
NORMAL = valued(
    "--normal", click.STRING, "Train a one-class SVM on this class alone; the others are outliers.", "LABEL"
)
INTERVAL = flag("--interval", "Add a 95% bootstrap interval.")
PERMUTATIONS = valued(
    "--permutations", values.whole(1, 100_000), "Add a p-value, from this many runs on shuffled labels."
)
SCORING = Section("Scoring", [METRIC, POSITIVE, THRESHOLD, NORMAL, INTERVAL, PERMUTATIONS, CONFUSION])

PREDICTIONS = valued(
    "--predictions",
    values.FILE,
    "Write each row's fold, label, prediction and decision value as CSV (or .tsv).",
    "FILE",
)
PLOT = valued("--plot", values.FILE, "Draw a figure into a .png, .svg or .pdf.", "FILE")
PLOT_KIND = valued(
    "--plot-kind", values.one_of(*PlotKind), "scores (default), roc, pr, confusion, calibration or residuals."
)
FORCE = flag("--force", "Replace an existing output file, whatever it holds.")
QUIET = flag("-q --quiet", "No progress and no notes.")
OUTPUT = Section("Output", [PREDICTIONS, PLOT, PLOT_KIND, FORCE, QUIET])

_LOG2 = values.steps("in exponents up to 1000 (such as -5,15,2)", 2, lambda exponent: abs(exponent) <= MAX_EXPONENT)
LOG2C = valued("--log2c -log2c", _LOG2, "begin,end,step for log2 C (default -5,15,2), or null. -c fixes C.")
LOG2G = valued("--log2g -log2g", _LOG2, "The same for γ (default 3,-15,-2).")
STRATEGY = valued(
    "--search strategy",
    click.Choice(list(STRATEGIES)),
    "grid (default) scores every cell, climb walks uphill through a few, evolve also tries between them.",
    "NAME",
)
SEARCH = Section(
    "Search",
    [
        STRATEGY,
        LOG2C,
        LOG2G,
        valued("--log2p -log2p", _LOG2, "Also search ε of epsilon-svr, such as -8,-1,1."),
        valued(
            "--nu-range",
            values.steps("above 0 and up to 1 (such as 0.1,0.9,0.1)", 0.1, lambda nu: 1e-9 < nu <= 1),
            "ν, which nu-svc and one-class search in place of C (default 0.1,0.9,0.1).",
        ),
        flag("--refine", "Go on past an edge while the score improves, then score a finer grid around the winner."),
        valued("--sample", values.whole(2), "Search on this many rows, and refit on all."),
        valued("--budget", values.whole(1), "How many settings evolve scores (default 60)."),
        valued("--resume", values.FILE, "Keep finished cells in this journal, and skip those that it has.", "FILE"),
    ],
)

INNER = valued("--inner", values.whole(2), "The number of folds inside each search (default 5).")

FAST = flag("--fast", "Solve the same SVM several times sooner, by svmcv's own solver. A borderline row can flip.")
JOBS = valued("-j --jobs", values.whole(1, 4096), "How many cores to use (default: all).")
MEMORY = valued("--memory", values.SIZE, "The limit for the whole run (default: half of what is available).")
CACHE = valued("-m --cache cache_mb", values.POSITIVE, "Cap LIBSVM's kernel cache in each worker.", "MB")
TRUST = flag("--trust-indices", "Go on when the rows seem to number their features otherwise than in training.")
RUNNING = Section(
    "Running",
    [
        FAST,
        JOBS,
        MEMORY,
        CACHE,
        valued(
            "--engine",
            values.one_of(EngineName.AUTO, EngineName.NATIVE, EngineName.FOLDS, EngineName.SCREENED),
            "auto (default) chooses. native is one svm_cross_validation call, and folds trains each split. "
            "screened is the solver of --fast, and refuses what that would leave to LIBSVM.",
        ),
        valued(
            "--cell-timeout",
            values.number("a time in seconds", lambda seconds: 0 < seconds < 1e8),
            "Stop a setting that computes for longer.",
            "SECONDS",
        ),
        valued("--scheduler", click.STRING, "Run on this Dask cluster.", "ADDRESS"),
    ],
)
