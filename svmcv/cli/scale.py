from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli import values
from svmcv.cli.command import Command, Options, section
from svmcv.cli.options import valued
from svmcv.cli.steps import beside_result, check_files, tell_notes
from svmcv.dataset.scaling import Scaling, format_ranges
from svmcv.errors import UsageError
from svmcv.outputs import RANGES, write_files
from svmcv.study.notes import Note
from svmcv.study.scale import scale_afresh, scale_as_stored


@click.command(cls=Command)
@shared.data_argument
@section(
    "Options",
    ("-l --lower", valued(values.ANY_NUMBER, "The features' lower limit (default -1).")),
    ("-u --upper", valued(values.ANY_NUMBER, "The features' upper limit (default 1).")),
    ("-y --labels", valued(values.ANY_NUMBER, "Scale the labels too.", "LOWER UPPER", nargs=2)),
    ("-s --save", valued(values.FILE, "Save the ranges, in svm-scale's format.", "FILE")),
    ("-r --restore", valued(values.FILE, "Scale as this range file or model does.", "FILE")),
    shared.TRUST,
    shared.MEMORY,
    shared.FORCE,
    shared.QUIET,
)
def scale(**options: Any) -> None:
    """Scale features to a range, as svm-scale does.

    The rows go to stdout. Scaling a file and then cross-validating it lets test rows shape the ranges; --scale
    on the other commands does not.

    \b
    Examples:
      svmcv scale train.txt -s ranges > train.scaled
      svmcv scale test.txt -r ranges > test.scaled
      svmcv scale test.txt -r model > test.scaled
    """
    path, store, memory = options["data"], options["restore"], shared.machine_from(options).memory
    if store and options["save"]:
        raise UsageError("-r cannot be combined with -s: the ranges are saved already.")
    check_files([beside_result("-s", options["save"], RANGES)], {"DATA": path, "-r": store}, options)

    def note(found: Note) -> None:
        tell_notes([found], options)

    if store:
        scaled = scale_as_stored(path, store, options["trust_indices"], memory, note)
        _refuse_other_limits(options, scaled.scaling)
    else:
        target = _limits(options, (-1.0, 1.0))
        for names, (lower, upper) in (("-l and -u", target), ("-y", options["labels"] or target)):
            if lower >= upper:
                raise UsageError(f"{names}: the lower limit, {lower:g}, must be below the upper, {upper:g}.")
        scaled = scale_afresh(path, target, options["labels"], memory, note)
    if scaled.scaling and options["save"]:
        write_files({options["save"]: format_ranges(scaled.scaling)})
    write_files({"-": scaled.text})


def _limits(options: Options, defaults: tuple[float, float]) -> tuple[float, float]:
    lower, upper = options["lower"], options["upper"]
    return defaults[0] if lower is None else lower, defaults[1] if upper is None else upper


def _refuse_other_limits(options: Options, scaling: Scaling | None) -> None:
    target, labels = (scaling.target, scaling.labels and scaling.labels[0]) if scaling else ((0, 0), None)
    if _limits(options, target) != target or options["labels"] not in (None, labels):
        raise UsageError(
            f"-l, -u or -y differs from the limits stored in {options['restore']}. With -r, leave them out."
        )
