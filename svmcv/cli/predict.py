import sys
from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli import values
from svmcv.cli.command import Command, section
from svmcv.cli.options import flag, valued
from svmcv.cli.steps import check_files, tell_notes
from svmcv.native.model_file import read_model
from svmcv.report.predictions import prediction_text, score_lines
from svmcv.report.stderr import tell
from svmcv.study.metrics import Scoring
from svmcv.study.predict import PredictRun


@click.command(cls=Command)
@click.argument("model", type=values.FILE)
@shared.data_argument
@shared.format_option("json", "csv", "tsv", "libsvm")
@section(
    "Options",
    ("-b --probability", valued(values.SWITCH, "Add each class's probability, as svm-predict -b 1 does.")),
    ("--decision-values", flag("Add the decision value for each pair of classes.")),
    shared.TRUST,
)
@section("Scoring", shared.METRIC, shared.POSITIVE, shared.CONFUSION)
@section("Running", shared.JOBS, shared.MEMORY, ("-q --quiet", flag("No score and no notes.")))
def predict(**options: Any) -> None:
    """Predict with a model from svmcv or svm-train.

    Writes one prediction a line. If the rows have labels, the score goes to stderr.

    \b
    Examples:
      svmcv predict model test.txt > labels.txt
      cat new.txt | svmcv predict model - -b 1 --format csv
    """
    check_files([], {"MODEL": options["model"], "DATA": options["data"]}, options)
    machine = shared.machine_from(options)
    prediction = PredictRun(
        read_model(options["model"], machine.memory),
        shared.filled(Scoring(), options),
        machine,
        probability=bool(options["probability"]),
        all_pairs=options["decision_values"],
        trusted=options["trust_indices"],
    )
    for text in prediction_text(prediction, prediction.of_file(options["data"]), options["form"], options["confusion"]):
        sys.stdout.write(text)
        sys.stdout.flush()
    for line in () if options["quiet"] else score_lines(prediction):
        tell(line)
    if options["confusion"] and options["form"] != "json" and prediction.tally.rows:
        from svmcv.report.page import Page
        from svmcv.report.tables import show_confusion

        show_confusion(Page(sys.stderr), prediction.tally)
    tell_notes(prediction.notes(), options)
