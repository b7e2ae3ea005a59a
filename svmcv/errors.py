"""The errors that end a command with a message instead of a traceback."""

from importlib.util import find_spec

INTERRUPTED = 130  # the exit status


class SvmcvError(Exception):
    """A message for the user, with the exit status that goes with it."""

    status = 1


class DataError(SvmcvError):
    """A file cannot be read, or cannot serve the job."""


class TableError(DataError):
    """A table has faults. Each of the `details` is shown on a line of its own, and the `remedy` within a command."""

    def __init__(self, message: str, details: list[str], remedy: list[str]) -> None:
        super().__init__(message)
        self.details = details
        self.remedy = remedy


class RunError(SvmcvError):
    """The work or the writing of its result failed."""


class UsageError(SvmcvError):
    """The options make no sense, alone or together."""

    status = 2


def install_hint(extra: str) -> str:
    return f"run pip install '.[{extra}]' in a clone of svmcv"


def require_extra(extra: str, module: str, option: str) -> None:
    if find_spec(module) is None:
        raise RunError(f"{option} needs the {extra} extra: {install_hint(extra)}.")
