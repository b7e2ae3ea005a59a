from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, Section, record, valued, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, beside_result, check_files
from svmcv.formats.outputs import RANGES
from svmcv.jobs.scale import ScaleRequest, scale_rows


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        valued("-l --lower", values.ANY_NUMBER, "The features' lower limit (default -1)."),
        valued("-u --upper", values.ANY_NUMBER, "The features' upper limit (default 1)."),
        valued("-y --labels", values.ANY_NUMBER, "Scale the labels too.", "LOWER UPPER", nargs=2),
        valued("-s --save", values.FILE, "Save the ranges, in svm-scale's format.", "FILE"),
        valued("-r --restore", values.FILE, "Prepare the rows as this range file or model does.", "FILE"),
    ],
    options.NEW_TABLES,
    Section("Running", [options.TRUST, options.MEMORY, options.FORCE, options.QUIET]),
)
def scale(**given: Any) -> None:
    """Scale features to a range, as svm-scale does.

    The rows go to stdout. Scaling a file and then cross-validating it lets test rows shape the ranges; --scale
    on the other commands does not.

    \b
    Examples:
      svmcv scale train.txt -s ranges > train.scaled
      svmcv scale test.txt -r ranges > test.scaled
      svmcv scale test.txt -r model > test.scaled
    """
    request = record(ScaleRequest, given, source=records.source_from(given))
    delivery = record(Delivery, given)
    inputs = {"DATA": request.source.path, "-r": request.restore}
    check_files(delivery, inputs, [beside_result("-s", request.save, RANGES)])
    teller = NoteTeller(delivery)
    result = scale_rows(request, teller.tell)
    teller.tell(*result.notes)
