from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, Section, flag, record, valued, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_files, groups_file
from svmcv.formats.outputs import MODEL, STANDARD_OUTPUT, Output, write_files
from svmcv.jobs.train import TrainRequest, train_model
from svmcv.report.show import show
from svmcv.report.train import REPORT
from svmcv.settings import EngineName


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.DROP,
        valued("-o --output", values.FILE, "The model file; - for stdout.", "MODEL", required=True),
        options.TYPE,
        options.KERNEL,
        options.COST,
        options.GAMMA,
        options.PROBABILITY,
        options.BALANCED,
        options.SCALE,
        options.FAST,
        options.formats("json"),
    ],
    options.TABLES,
    options.MODEL,
    options.RECIPE,
    Section(
        "Deciding",
        [
            flag("--store-probabilities", "Let predict -b 1 work, but decide as without -b. fit trains so."),
            options.THRESHOLD,
            options.POSITIVE,
            options.METRIC,
            options.SPLIT["groups"],
            options.SPLIT["time"],
            options.SPLIT["gap"],
            options.NORMAL,
        ],
    ),
    Section(
        "Running",
        [
            options.SPLIT["seed"],
            options.FAST,
            options.JOBS,
            options.MEMORY,
            options.CACHE,
            valued(
                "--engine",
                values.one_of(EngineName.AUTO, EngineName.SCREENED),
                "screened is the solver of --fast, and refuses what that would leave to LIBSVM.",
            ),
            options.FORCE,
            options.QUIET,
        ],
    ),
)
def train(**given: Any) -> None:
    """Train on all rows, and write the model.

    The recipe, such as the scaling, travels inside the model, so `svmcv predict` always applies it.

    \b
    Examples:
      svmcv train data.txt --scale -c 8 -g 2^-5 -o model
      svmcv train data.txt -b 1 -o - | svmcv predict - new.txt -b 1
    """
    output = "-" if given["output"] in STANDARD_OUTPUT else given["output"]
    request = TrainRequest(records.experiment_from(given, keeps_model=True), output)
    delivery = record(Delivery, given)
    check_files(
        delivery,
        {"DATA": request.experiment.source.path, **groups_file(request.experiment.resampling)},
        [Output("-o", output, MODEL)],
    )
    teller = NoteTeller(delivery)
    with teller.watching() as observer:
        result = train_model(request, observer)
    write_files({output: [result.trained.text]})
    if output != "-" and not (delivery.quiet and delivery.form == "table"):
        show(REPORT, result, delivery.form)
    teller.tell(*result.notes)
