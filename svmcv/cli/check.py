from typing import Any

import click

from svmcv.cli import options, records
from svmcv.cli.command import Command, Section, record, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_files
from svmcv.errors import TableError
from svmcv.jobs.check import CheckRequest, check_file
from svmcv.report.check import REPORT
from svmcv.report.show import show
from svmcv.words import counted


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.ID,
        options.DROP,
        options.CATEGORICAL,
        options.formats("json", "csv", "tsv", "markdown"),
        options.TYPE,
        options.KERNEL,
    ],
    options.TABLES,
    Section("Running", [options.MEMORY, options.QUIET]),
)
def check(**given: Any) -> None:
    """List a file's faulty lines, and describe the rest.

    The exit status is 1 if any line is faulty. With -s, the labels must also suit that type.

    \b
    Examples:
      svmcv check data.txt
      svmcv check kernel.txt -t 4 --format json
    """
    request = record(CheckRequest, given, source=records.source_from(given))
    delivery = record(Delivery, given)
    check_files(delivery, {"DATA": request.source.path})
    result = check_file(request)
    try:
        show(REPORT, result, delivery.form, result.notes)
        NoteTeller(delivery).tell(*result.notes)
    finally:  # the exit status tells of faults even if the pipe was closed
        if result.faults:
            lines = counted(len({fault.line for fault in result.faults}), "faulty line")
            raise TableError(
                f"{result.data.name} has {lines}, first {result.faults[0]}", [], result.fault_groups.remedy()
            )
