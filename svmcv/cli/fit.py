from typing import Any

import click

from svmcv.cli import options, records, values
from svmcv.cli.command import Command, Section, flag, record, repeatable, valued, with_options
from svmcv.cli.delivery import Delivery, NoteTeller, beside_result, check_files, deliver, groups_file
from svmcv.errors import UsageError, require_extra
from svmcv.formats import outputs
from svmcv.jobs.fit import FitRequest, fit_best_svm
from svmcv.report.commands import default_model_name
from svmcv.report.fit import REPORT
from svmcv.settings import SvmType

_METRIC = repeatable(
    "--metric metrics",
    options.METRIC.details["type"],
    "What to tune for, such as auc, f1 or mae (default: accuracy or rmse; auc or balanced-accuracy for a rare class).",
    "NAME,...",
)
_TYPE = valued(
    "-s --svm-type", values.numbered(SvmType), "c-svc for classes, epsilon-svr for quantities (default: by the labels)."
)
_TIME_LIMIT = valued("--time-limit", values.DURATION, "End the tuning after 90s, 10m or 2h, say.")


@click.command(cls=Command)
@options.DATA
@with_options(
    [
        options.LABEL,
        options.DROP,
        valued("-o --output", values.FILE, "The model file (default: DATA's name with .model).", "MODEL"),
        valued("--report", values.FILE, "Also write a report with figures, to send on.", "FILE.html"),
        valued("--test", values.FILE, "Score on these rows, and not on folds of DATA.", "FILE"),
        _METRIC,
        options.SPLIT["groups"],
        options.SPLIT["time"],
        _TIME_LIMIT,
        options.formats("json", "markdown"),
    ],
    options.TABLES.plus(options.TEST_SHEET),
    Section(
        "Splits",
        [
            *(options.SPLIT[field] for field in ("groups", "time", "gap", "seed")),
            flag("--plain-splits", "Split at random, even where rows seem to follow a date or to belong together."),
        ],
    ),
    Section("Scoring", [_TYPE, _METRIC, options.POSITIVE]),
    Section("Running", [_TIME_LIMIT, options.JOBS, options.MEMORY, options.TRUST, options.FORCE, options.QUIET]),
)
def fit(**given: Any) -> int:
    """Find the best SVM, score it honestly, and write it.

    It chooses the metric, the recipe, C and γ by itself. The score comes from rows that took no part in that.

    \b
    Examples:
      svmcv fit customers.csv --label churn
      svmcv fit visits.xlsx --label outcome --groups patient --report report.html
      svmcv fit train.txt --test test.txt -o model
    """
    experiment = records.experiment_from(given, keeps_model=True)
    source, report, delivery = experiment.source, given["report"], record(Delivery, given)
    if given["svm_type"] not in (None, SvmType.C_SVC, SvmType.EPSILON_SVR):
        raise UsageError(f"fit tunes only c-svc and epsilon-svr. For -s {given['svm_type'].word}, use `svmcv grid`.")
    if given["plain_splits"] and (others := list(experiment.resampling.words(("groups", "time")))):
        raise UsageError(f"--plain-splits cannot be combined with {others[0]}.")
    output = given["output"] or default_model_name(source.path)
    check_files(
        delivery,
        {"DATA": source.path, "--test": given["test"], **groups_file(experiment.resampling)},
        [beside_result("-o", output, outputs.MODEL), beside_result("--report", report, outputs.REPORT)],
    )
    if report:
        if not report.lower().endswith((".html", ".htm")):
            raise UsageError(f"--report {report}: the name must end in .html.")
        require_extra("plot", "matplotlib", "--report")
    request = record(
        FitRequest, given | {"test": records.test_from(given, source)}, experiment=experiment, output=output
    )
    teller = NoteTeller(delivery)
    with teller.watching() as observer:
        result = fit_best_svm(request, observer)

    def write() -> None:
        outputs.write_files({output: [result.trained.text]})
        if report:
            from svmcv.report.fit_html import html_report

            outputs.write_files({report: [html_report(result)]})

    return deliver(REPORT, result, result.run, delivery, teller, write)
