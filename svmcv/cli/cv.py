from typing import Any

import click

from svmcv.cli import options, records
from svmcv.cli.command import Command, record, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_delivery, deliver, write_reports
from svmcv.jobs.cv import cross_validate
from svmcv.report.cv import REPORT


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.DROP,
        options.SPLIT["folds"],
        options.SPLIT["groups"],
        options.TYPE,
        options.KERNEL,
        options.COST,
        options.GAMMA,
        options.SCALE,
        options.METRIC,
        options.CONFUSION,
        options.formats("json", "csv", "tsv", "markdown", "libsvm"),
    ],
    options.TABLES,
    options.SPLITS,
    options.MODEL,
    options.RECIPE,
    options.SCORING,
    options.OUTPUT,
    options.RUNNING,
)
def cv(**given: Any) -> int:
    """Cross-validate one setting.

    Shows each fold, the pooled score (the one that svm-train -v prints), and the score of ignoring the features.

    \b
    Examples:
      svmcv cv data.txt -k 10
      svmcv cv data.txt --scale -c 2^5 -g 2^-7 --confusion
      svmcv cv data.txt -s epsilon-svr --metric r2
    """
    experiment = records.experiment_from(given)
    delivery = record(Delivery, given)
    check_delivery(delivery, experiment)
    teller = NoteTeller(delivery)
    with teller.watching() as observer:
        result = cross_validate(experiment, observer)
    return deliver(
        REPORT, result, result.run, delivery, teller, lambda: write_reports(delivery, result, result.assessment)
    )
