"""The `svmcv` command: finds the subcommand, and turns every ending into a message and an exit status."""

import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import click
import numpy as np

from svmcv import __version__
from svmcv.cli.command import Command
from svmcv.cli.habits import refuse_file_as_command
from svmcv.errors import INTERRUPTED, SvmcvError, TableError
from svmcv.learners.libsvm.library import keep_freed_memory, libsvm_version
from svmcv.report.stderr import tell
from svmcv.report.streams import open_streams
from svmcv.words import command_text

COMMANDS = ("fit", "cv", "grid", "nested", "compare", "train", "predict", "inspect", "scale", "split", "check")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Command | None:
        return getattr(importlib.import_module(f"svmcv.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Options may come before the command, as they come before the file for svm-train.
        places = [place for place, word in enumerate(args) if word in COMMANDS]
        if places and args[0].startswith("-") and args[0] != "--version":
            # An option's value may be named like a command, as in `--test train grid data`.
            fitting = (
                at for at in places if (found := self.get_command(ctx, args[at])) and found.files(args[:at]) == []
            )
            args.insert(0, args.pop(next(fitting, places[0])))
        if args and not ctx.resilient_parsing:
            refuse_file_as_command(args, COMMANDS)
        try:
            return super().parse_args(ctx, args)
        except BrokenPipeError:
            raise click.exceptions.Exit from None

    def invoke(self, ctx: click.Context) -> object:
        # Caught here, because click would call both of these a failure.
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            return 0
        except KeyboardInterrupt:
            tell("Interrupted.")
            return INTERRUPTED


def _show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        click.echo(f"svmcv {__version__} (LIBSVM {libsvm_version()})")
        ctx.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 79},
    epilog="After a command, --help shows its main options. For all, use --help-all.",
)
@click.help_option("--help-all", hidden=True)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
def svmcv() -> None:
    """LIBSVM's own answers, much sooner, and hard to misread.

    DATA is a table (CSV, TSV, Parquet, ARFF or .xlsx) or an svmlight file. It may be packed (.gz, .bz2, .xz), or -
    for standard input.

    \b
    Examples:
      svmcv cv data.txt -k 10
      svmcv grid data.txt
      svmcv fit penguins.csv --label species -o model
      svmcv predict model new.csv -f csv

    \b
    Shell completion (or zsh_source; for fish, pipe fish_source to `source`):
      eval "$(_SVMCV_COMPLETE=bash_source svmcv)"
    """


def run(arguments: list[str]) -> int:
    try:
        open_streams()
        keep_freed_memory()
        with np.errstate(all="ignore"):  # what overflows is reported as failed or undefined
            status = svmcv.main(arguments, "svmcv", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except BrokenPipeError:
        return 0
    except click.Abort:
        return INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "svmcv"
        return _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except TableError as error:
        corrected = command_text(["svmcv", *arguments, *error.remedy]) if error.remedy else None
        return _fail(str(error), error.status, error.details, corrected)
    except SvmcvError as error:
        return _fail(str(error), error.status)
    except MemoryError:
        return _fail("out of memory. Lower --memory or -j, or use fewer rows.")
    except OSError as error:
        return _fail(f"{error.filename or 'the output'}: {error.strerror or error}.")
    except Exception as error:
        if os.environ.get("SVMCV_DEBUG"):
            raise
        return _fail(f"svmcv has a bug: {error!r}. Set SVMCV_DEBUG=1 for a traceback to report.")


def _fail(message: str, status: int = 1, details: Sequence[str] = (), corrected: str | None = None) -> int:
    with suppress(OSError):
        if sys.stdout:
            sys.stdout.flush()
    with suppress(OSError):
        tell(message, "error")
        for line in details:
            tell(f"- {line}")
        if corrected:
            tell("To go on with the file as it is, run:")
            tell(f"  {corrected}", wrap=False)
    return status
