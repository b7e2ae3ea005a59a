from typing import Any

import click

from svmcv.cli import options, records
from svmcv.cli.command import Command, record, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_delivery, deliver, write_reports
from svmcv.jobs.nested import NestedRequest, nest
from svmcv.report.nested import REPORT


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.DROP,
        options.SPLIT["folds"],
        options.SPLIT["groups"],
        options.INNER,
        options.TYPE,
        options.SCALE,
        options.STRATEGY,
        options.METRIC,
        options.INTERVAL,
        options.FAST,
        options.formats("json", "csv", "tsv", "markdown", "libsvm"),
    ],
    options.TABLES,
    options.SEARCH,
    options.SPLITS,
    options.MODEL,
    options.RECIPE,
    options.SCORING,
    options.OUTPUT,
    options.RUNNING,
)
def nested(**given: Any) -> int:
    """Score the tuning itself, honestly.

    For each outer fold (-k), a whole search sees only that fold's training rows. Its winner is refitted on them
    and scored once on the rest.

    \b
    Examples:
      svmcv nested data.txt --scale
      svmcv nested data.txt -k 10 --inner 3 --search climb
    """
    request = record(NestedRequest, given, experiment=records.experiment_from(given), search=records.search_from(given))
    delivery = record(Delivery, given)
    check_delivery(delivery, request.experiment, journal=request.search.resume)
    teller = NoteTeller(delivery)
    with teller.watching() as observer:
        result = nest(request, observer)
    return deliver(
        REPORT, result, result.run, delivery, teller, lambda: write_reports(delivery, result, result.assessment)
    )
