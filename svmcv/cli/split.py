from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, Section, record, valued, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_files, groups_file
from svmcv.errors import UsageError
from svmcv.formats.outputs import Output
from svmcv.jobs.split import SplitRequest, split_file
from svmcv.report.stderr import tell

_SEED = valued("--seed", values.whole(0), "The seed (default 1).")


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        valued("--train", values.FILE, "Write the training rows here; - for stdout.", "FILE"),
        valued("--test", values.FILE, "Write the test rows here; - for stdout.", "FILE"),
        valued("--test-size holdout", values.SHARE, "A share (default 0.25), or a number of rows.", default=["0.25"]),
        options.SPLIT["groups"],
        options.SPLIT["time"],
        _SEED,
    ],
    options.TABLES,
    Section(
        "Splits",
        [
            options.SPLIT["shuffle"],
            options.SPLIT["groups"],
            options.SPLIT["time"],
            options.SPLIT["gap"],
            options.SPLIT["stratify"],
            _SEED,
        ],
    ),
    Section("Running", [options.MEMORY, options.FORCE, options.QUIET]),
)
def split(**given: Any) -> None:
    """Split a file into training and test rows.

    Each class gives its share. Rows are copied as written, and keep their order.

    \b
    Examples:
      svmcv split data.txt --train train.txt --test test.txt
      svmcv split data.txt --test-size 500 --test - | svmcv grid -
    """
    request = record(SplitRequest, given, source=records.source_from(given), resampling=records.resampling_from(given))
    if not (request.train or request.test):
        raise UsageError("name the outputs with --train FILE and --test FILE (one may be - or left out).")
    delivery = record(Delivery, given)
    written = [Output("--train", request.train), Output("--test", request.test)]
    check_files(delivery, {"DATA": request.source.path, **groups_file(request.resampling)}, written)
    result = split_file(request)
    if not delivery.quiet:
        counts = f"{result.train_rows:,} training rows and {result.test_rows:,} test rows"
        tell(f"{counts}, stratified" if result.stratified else counts)
    NoteTeller(delivery).tell(*result.notes)
