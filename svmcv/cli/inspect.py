from typing import Any

import click

from svmcv.cli import options, values
from svmcv.cli.command import Command, Section, record, valued, with_options
from svmcv.cli.delivery import Delivery, check_files
from svmcv.formats.outputs import BARE_MODEL, STANDARD_OUTPUT, Output
from svmcv.jobs.inspect import InspectRequest, inspect_model
from svmcv.report.inspect import REPORT
from svmcv.report.show import show


@click.command(cls=Command)
@click.argument("model", type=values.FILE)
@with_options(
    [
        valued("--libsvm", values.FILE, "Write the bare LIBSVM model, for rows from `scale -r MODEL`.", "FILE"),
        options.formats("json", "csv", "tsv", "markdown"),
    ],
    Section("Running", [options.MEMORY, options.FORCE]),
)
def inspect(**given: Any) -> None:
    """Show what a model holds.

    Its setting, recipe, classes and support vectors, and for a linear model with two classes or a target, the largest
    weights.

    \b
    Examples:
      svmcv inspect model
      svmcv inspect model --libsvm bare.model
    """
    request = record(InspectRequest, given, libsvm="-" if given["libsvm"] in STANDARD_OUTPUT else given["libsvm"])
    delivery = record(Delivery, given)
    check_files(delivery, {"MODEL": request.model}, [Output("--libsvm", request.libsvm, BARE_MODEL)])
    result = inspect_model(request)
    if request.libsvm != "-":
        show(REPORT, result, delivery.form)
