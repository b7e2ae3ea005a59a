from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli import values
from svmcv.cli.command import Command, section
from svmcv.cli.options import valued
from svmcv.cli.steps import check_files, groups_file, tell_notes
from svmcv.errors import UsageError
from svmcv.outputs import Output, write_files
from svmcv.report.stderr import tell
from svmcv.study.split import split_file


@click.command(cls=Command)
@shared.data_argument
@section(
    "Options",
    ("--train", valued(values.FILE, "Write the training rows here; - for stdout.", "FILE")),
    ("--test", valued(values.FILE, "Write the test rows here; - for stdout.", "FILE")),
    ("--test-size holdout", valued(values.SHARE, "A share (default 0.25), or a number of rows.", default="0.25")),
    shared.NO_SHUFFLE,
    shared.GROUPS,
    ("--seed", valued(values.whole(0), "The seed (default 1).")),
    shared.MEMORY,
    shared.FORCE,
    shared.QUIET,
)
def split(**options: Any) -> None:
    """Split a file into training and test rows.

    Each class gives its share. Rows are copied as written, and keep their order.

    \b
    Examples:
      svmcv split data.txt --train train.txt --test test.txt
      svmcv split data.txt --test-size 500 --test - | svmcv grid -
    """
    inputs = {"DATA": options["data"], **groups_file(options)}
    outputs = {"--train": options["train"], "--test": options["test"]}
    if not any(outputs.values()):
        raise UsageError("name the outputs with --train FILE and --test FILE (one may be - or left out).")
    check_files([Output(*output) for output in outputs.items()], inputs, options)
    result = split_file(
        options["data"],
        shared.resampling_from(options),
        {option: path for option, path in outputs.items() if path},
        shared.machine_from(options).memory,
        force=options["force"],
    )
    parts = {path: part.text for path, part in zip(outputs.values(), (result.train, result.test), strict=True) if path}
    # Files before stdout, so that a closed pipe cannot lose them.
    write_files({path: text for path, text in parts.items() if path != "-"})
    write_files({path: text for path, text in parts.items() if path == "-"})
    if not options["quiet"]:
        how = ", stratified" * result.stratified
        tell(f"{result.train.rows:,} training rows and {result.test.rows:,} test rows{how}")
    tell_notes(result.notes, options)
