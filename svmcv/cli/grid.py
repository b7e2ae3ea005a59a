from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, record, valued, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_delivery, deliver, write_reports
from svmcv.formats.outputs import write_files
from svmcv.jobs.grid import GridRequest, search_grid
from svmcv.report.classic import predict_lines
from svmcv.report.grid import grid_report
from svmcv.report.stderr import tell
from svmcv.settings import PlotKind


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.SPLIT["folds"],
        options.TYPE,
        options.SCALE,
        options.LOG2C,
        options.LOG2G,
        options.STRATEGY,
        options.FAST,
        valued("--refit", values.FILE, "Train the winner on all rows, and write it here.", "MODEL"),
        valued("--test", values.FILE, "Score the refitted winner on these rows.", "FILE"),
        options.PLOT,
        options.formats("json", "csv", "tsv", "markdown", "libsvm"),
    ],
    options.TABLES.plus(options.TEST_SHEET),
    options.SEARCH.plus(
        valued(
            "--time-limit", values.DURATION, "End the search after 90s, 10m or 2h, say, and go on with the best so far."
        )
    ),
    options.SPLITS,
    options.MODEL,
    options.RECIPE,
    options.SCORING,
    options.OUTPUT.plus(valued("--top", values.TOP, "How many cells to show fold by fold (default 5).")),
    options.RUNNING.plus(options.TRUST),
)
def grid(**given: Any) -> int:
    """Search for the best C and γ on a log2 grid.

    Every cell is cross-validated on the same folds. Among equal scores the smallest C wins, then the smallest γ.

    \b
    Examples:
      svmcv grid data.txt
      svmcv grid data.txt --log2c -1,7,1 --log2g -9,-3,1 --resume journal
      svmcv grid train.txt --scale --refit model --test test.txt --plot grid.png
      xz -dc data.txt.xz | svmcv grid - --format json | jq .best
    """
    experiment = records.experiment_from(given, keeps_model=bool(given["refit"]))
    delivery = record(Delivery, given)
    scoring = experiment.scoring
    request = GridRequest(
        experiment,
        records.search_from(given),
        assess=bool(scoring.confusion or delivery.predictions) or scoring.plot_kind is not PlotKind.SCORES,
        refit=bool(delivery.refit),
        test=records.test_from(given, experiment.source),
        trust_indices=bool(given["trust_indices"]),
    )
    check_delivery(delivery, experiment, journal=request.search.resume, test=given["test"])
    teller = NoteTeller(delivery)
    with teller.watching() as observer:
        result = search_grid(request, observer)

    def write() -> None:
        if result.model and delivery.refit:
            write_files({delivery.refit: [result.model.text]})  # even if its test failed
        write_reports(delivery, result, result.assessment)

    status = deliver(grid_report(delivery.top, delivery.refit), result, result.run, delivery, teller, write)
    if result.test and delivery.form == "libsvm":
        for line in predict_lines(result.test.assessment.pooled):
            tell(line)
    return status
