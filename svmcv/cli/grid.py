from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli import values
from svmcv.cli.command import Command, section
from svmcv.cli.options import valued
from svmcv.cli.search_options import search_options, spec_from
from svmcv.cli.steps import beside_result, deliver, open_study
from svmcv.outputs import MODEL
from svmcv.study.grid import search_grid
from svmcv.study.predict import read_test_rows


@click.command(cls=Command)
@shared.data_argument
@shared.format_option("json", "csv", "tsv", "libsvm")
@section(
    "Options",
    ("--top", valued(values.TOP, "How many cells to show fold by fold (default 5).", default="5")),
    ("--refit", valued(values.FILE, "Train the winner on all rows, and write it here.", "MODEL")),
    ("--test", valued(values.FILE, "Score the refitted winner on these rows.", "FILE")),
    shared.TRUST,
)
@search_options
@shared.split_options
@shared.model_options
@shared.scoring_options
@shared.running_options
def grid(**options: Any) -> int:
    """Search for the best C and γ on a log2 grid.

    Every cell is cross-validated on the same folds. Among equal scores the smallest C wins, then the smallest γ.

    \b
    Examples:
      svmcv grid data.txt
      svmcv grid data.txt --log2c -1,7,1 --log2g -9,-3,1 --resume journal
      svmcv grid train.txt --scale --refit model --test test.txt --plot grid.png
      xz -dc data.txt.xz | svmcv grid - --format json | jq .best
    """
    request = shared.request_from(options)
    spec = spec_from(options, request.setting)
    with open_study(request, options, beside_result("--refit", options["refit"], MODEL)) as study:
        result = search_grid(
            study,
            spec,
            assess=bool(options["confusion"] or options["predictions"]),
            refit=bool(options["refit"]),
            test_rows=read_test_rows(options["test"], study, options["trust_indices"]) if options["test"] else None,
        )
    return deliver(result, options)
