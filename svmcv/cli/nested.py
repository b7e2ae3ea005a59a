from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli import values
from svmcv.cli.command import Command, option
from svmcv.cli.search_options import search_options, spec_from
from svmcv.cli.steps import deliver, open_study
from svmcv.study.nested import nest


@click.command(cls=Command)
@shared.data_argument
@shared.format_option("json", "csv", "tsv", "libsvm")
@option("--inner", type=values.whole(2), default=5, help="The number of folds inside each search (default 5).")
@search_options
@shared.split_options
@shared.model_options
@shared.scoring_options
@shared.running_options
def nested(**options: Any) -> int:
    """Score the tuning itself, honestly.

    For each outer fold (-k), a whole search sees only that fold's training rows. Its winner is refitted on them
    and scored once on the rest.

    \b
    Examples:
      svmcv nested data.txt --scale
      svmcv nested data.txt -k 10 --inner 3 --search climb
    """
    request = shared.request_from(options)
    spec = spec_from(options, request.setting)
    with open_study(request, options) as study:
        result = nest(study, spec, options["inner"])
    return deliver(result, options)
