"""The options that `grid` and `nested` share."""

import click

from svmcv.cli import values
from svmcv.cli.command import Options, section
from svmcv.cli.options import valued
from svmcv.errors import UsageError
from svmcv.settings import Setting
from svmcv.study.space import AXES, SearchSpec, check_size, choose_axes
from svmcv.study.strategies import STRATEGIES

_LOG2 = values.steps("in exponents up to 1000 (such as -5,15,2)", 2, lambda exponent: abs(exponent) <= 1000)

search_options = section(
    "Search",
    ("--log2c -log2c c_range", valued(_LOG2, "begin,end,step for log2 C (default -5,15,2), or null. -c fixes C.")),
    ("--log2g -log2g gamma_range", valued(_LOG2, "The same for γ (default 3,-15,-2).")),
    ("--log2p -log2p p_range", valued(_LOG2, "Also search ε of epsilon-svr, such as -8,-1,1.")),
    (
        "--nu-range",
        valued(
            values.steps("above 0 and up to 1 (such as 0.1,0.9,0.1)", 0.1, lambda nu: 1e-9 < nu <= 1),
            "ν, which nu-svc and one-class search in place of C (default 0.1,0.9,0.1).",
        ),
    ),
    (
        "--search",
        valued(
            click.Choice(list(STRATEGIES)),
            "grid (default) scores every cell, climb walks uphill through a few, evolve also tries between them.",
            "NAME",
            default="grid",
        ),
    ),
    ("--budget", valued(values.whole(1), "How many settings evolve scores (default 60).")),
    ("--resume", valued(values.FILE, "Keep finished cells in this journal, and skip those that it has.", "FILE")),
)


def spec_from(options: Options, setting: Setting) -> SearchSpec:
    given = {axis.field: steps for axis in AXES if (steps := options[f"{axis.field}_range"])}
    ranges = {field: None if steps == values.NULL else steps for field, steps in given.items()}
    spec = choose_axes(setting, ranges, {axis.field for axis in AXES if options[axis.field] is not None})
    if options["budget"] and options["search"] != "evolve":
        raise UsageError("--budget applies only to --search evolve.")
    spec = spec._replace(strategy=options["search"], budget=options["budget"] or spec.budget, resume=options["resume"])
    check_size(spec)
    return spec
