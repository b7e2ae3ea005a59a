from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli.command import Command, section
from svmcv.cli.steps import check_files, tell_notes
from svmcv.errors import DataError
from svmcv.report.show import show
from svmcv.settings import Setting
from svmcv.study.check import check_file
from svmcv.words import counted


@click.command(cls=Command)
@shared.data_argument
@shared.format_option("json", "csv", "tsv")
@section("Options", shared.TYPE, shared.KERNEL, shared.MEMORY, shared.QUIET)
def check(**options: Any) -> None:
    """List a file's faulty lines, and describe the rest.

    The exit status is 1 if any line is faulty. With -s, the labels must also suit that type.

    \b
    Examples:
      svmcv check data.txt
      svmcv check kernel.txt -t 4 --format json
    """
    check_files([], {"DATA": options["data"]}, options)
    setting, memory = shared.filled(Setting(), options), shared.machine_from(options).memory
    result = check_file(options["data"], setting, options["svm_type"] is not None, memory)
    try:
        show(result, options["form"])
        tell_notes(result.notes, options)
    finally:
        if result.faults:
            raise DataError(
                f"{result.data.name} has {counted(len(result.faults), 'faulty line')}, first {result.faults[0]}"
            )
