"""The standard streams: what a terminal can show, how wide it is, and what happens when one is closed."""

import codecs
import errno
import io
import os
import sys
from typing import Any, TextIO

from svmcv.errors import RunError

_SPELL_OUT = "svmcv-spell-out"
_SPELLINGS = {
    "γ": "gamma",
    "ν": "nu",
    "ε": "epsilon",
    "±": "+/-",
    "×": "x",
    "·": ".",
    "²": "^2",
    "−": "-",
    "↓": "down",
    "→": "across",
}
_DEFAULT_WIDTH = 80


class _Output(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for a closed pipe
                raise BrokenPipeError from error
            raise


def open_streams() -> None:
    """Make stdout and stderr safe to write any text to."""
    if sys.stderr is None:
        # Descriptor 2 must stay taken, or the next file to be opened would become it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stderr = open(2, "w", closefd=False)  # noqa: SIM115
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors=_SPELL_OUT)
    if sys.stdout is None:
        raise RunError("standard output is closed. To discard the result, redirect it to /dev/null.")
    if sys.platform != "win32" or not sys.stdout.isatty():  # a Windows console has a stream class of its own
        # Always buffered: an unbuffered stream would pass over a short write to a full disk.
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_Output(1, "w", closefd=False)), sys.stdout.encoding, _SPELL_OUT
        )


def write_data_as_utf8() -> None:
    """Data is for other programs, so it must not be spelled out to suit a terminal."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=_SPELL_OUT)


def as_shown(text: str, stream: TextIO) -> str:
    """The text as it will appear on this stream, which spells out the symbols that it lacks."""
    encoding = stream.encoding or "utf-8"
    return text if text.isascii() else text.encode(encoding, _SPELL_OUT).decode(encoding)


def terminal_width(stream: TextIO) -> int | None:
    """None if the stream is no terminal. (Windows calls NUL one, but it has no size.)"""
    try:
        return os.get_terminal_size(stream.fileno()).columns or _DEFAULT_WIDTH
    except OSError:
        return None


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(character, ascii(character)[1:-1]) for character in lacking), error.end


codecs.register_error(_SPELL_OUT, _spell_out)
