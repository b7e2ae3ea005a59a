import sys
from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, Section, flag, record, repeatable, valued, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, check_files
from svmcv.jobs import predict as job
from svmcv.report.page import Page
from svmcv.report.parts import show_confusion
from svmcv.report.predict import PredictionWriter, score_lines
from svmcv.report.stderr import tell
from svmcv.settings import Resources


@click.command(cls=Command)
@click.argument("model", type=values.FILE)
@options.DATA
@with_options(
    [
        options.ID,
        repeatable("--keep", values.TEXT, "Carry these columns of a table along, after the predictions.", "COL,..."),
        options.formats("json", "csv", "tsv", "libsvm"),
        valued(
            "-b --probability",
            values.SWITCH,
            "1 adds each class's probability. 0 predicts by votes, even if the model was trained with -b 1.",
        ),
        flag("--decision-values", "Add the decision value for each pair of classes."),
        options.METRIC,
        options.CONFUSION,
    ],
    options.NEW_TABLES,
    Section(
        "Scoring",
        [
            options.METRIC,
            options.POSITIVE,
            valued("--threshold", values.ANY_NUMBER, "Decide by this threshold, in place of the model's own rule."),
            options.CONFUSION,
        ],
    ),
    Section("Running", [options.TRUST, options.JOBS, options.MEMORY, flag("-q --quiet", "No score and no notes.")]),
)
def predict(**given: Any) -> None:
    """Predict with a model from svmcv or svm-train.

    Writes one prediction a line. If the rows have labels, the score goes to stderr.

    \b
    Examples:
      svmcv predict model test.txt > labels.txt
      cat new.txt | svmcv predict model - -b 1 --format csv
    """
    source = records.source_from(given)
    scoring = records.scoring_from(given)
    delivery = record(Delivery, given)
    request = record(job.PredictRequest, given, source=source, scoring=scoring, resources=record(Resources, given))
    check_files(delivery, {"MODEL": request.model, "DATA": source.path})
    writer = PredictionWriter(delivery.form, with_ids=source.id is not None)
    result = job.predict(request, writer.write)
    writer.finish(result, confusion=scoring.confusion)
    for line in () if delivery.quiet else score_lines(result):
        tell(line)
    if scoring.confusion and delivery.form != "json" and result.tally.rows:
        show_confusion(Page(sys.stderr), result.tally, result.data.schema)
    NoteTeller(delivery).tell(*result.notes)
