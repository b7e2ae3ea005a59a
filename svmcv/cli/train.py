from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli import values
from svmcv.cli.command import Command, option, section
from svmcv.cli.steps import open_study, tell_notes
from svmcv.outputs import MODEL, STANDARD_OUTPUT, Output, write_files
from svmcv.report.show import show
from svmcv.study.final import train_model


@click.command(cls=Command)
@shared.data_argument
@option("-o", "--output", type=values.FILE, required=True, metavar="MODEL", help="The model file; - for stdout.")
@shared.format_option("json")
@shared.model_options
@section("Running", shared.SEED, shared.JOBS, shared.MEMORY, shared.CACHE, shared.FORCE, shared.QUIET)
def train(**options: Any) -> None:
    """Train on all rows, and write a LIBSVM model.

    The scaling travels inside the model, so `svmcv predict` always applies it.

    \b
    Examples:
      svmcv train data.txt --scale -c 8 -g 2^-5 -o model
      svmcv train data.txt -b 1 -o - | svmcv predict - new.txt -b 1
    """
    path = "-" if options["output"] in STANDARD_OUTPUT else options["output"]
    with open_study(shared.request_from(options), options, Output("-o", path, MODEL)) as study:
        result = train_model(study, path)
    write_files({path: [result.model.text]})
    if path != "-" and not (options["quiet"] and options["form"] == "table"):
        show(result, options["form"])
    tell_notes(result.run.notes, options)
