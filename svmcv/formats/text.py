"""A path, a pipe or an archive as chunks of whole lines."""

import importlib
import io
import json
import os
import zlib
from collections.abc import Iterator

from svmcv.errors import DataError
from svmcv.formats.outputs import ARCHIVES
from svmcv.words import size_text

_CHUNK = 1 << 18
# Parsing needs up to this many bytes for each character of a line, and of a whole model or range file.
_LINE_COST = 64
_TEXT_COST = 8
_PROCESS_BYTES = 80 << 20


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def archive_of(path: str) -> str | None:
    """The module that unpacks this file, if its suffix says that it is packed."""
    return ARCHIVES.get(os.path.splitext(path)[1].lower())


def room(memory: int) -> int:
    """What is left for data beside Python and the parser. A tiny budget still takes a tiny file."""
    return max(memory - _PROCESS_BYTES, min(memory, _PROCESS_BYTES // 4))


def too_large(path: str, memory: int) -> DataError:
    return DataError(
        f"{display_name(path)}: the input does not fit the memory limit of {size_text(memory)}. "
        "Raise --memory, or use fewer rows."
    )


def read_chunks(path: str, memory: int, *, cost: int = 1) -> Iterator[str]:
    """Line ends stay as written. The caller will hold `cost` bytes for each character: 0 if it streams."""
    name = display_name(path)
    total = 0
    longest = max(memory // _LINE_COST, _CHUNK)
    archive = archive_of(path)
    module = importlib.import_module(archive or "io")
    try:
        with open(0, "rb", closefd=False) if path == "-" else module.open(path, "rb") as raw:
            encoding = json.detect_encoding(raw.peek(4)[:4])
            text = io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline="")
            while chunk := text.read(_CHUNK):
                rest = text.readline(longest)
                if len(rest) == longest:
                    raise DataError(
                        f"{name}: a line is longer than {size_text(longest)}, the most that the memory "
                        f"limit of {size_text(memory)} allows. Check the line ends, or raise --memory."
                    )
                total += len(chunk) + len(rest)
                if total * cost > room(memory):
                    raise too_large(path, memory)
                yield chunk + rest
    except (EOFError, UnicodeError) as error:
        raise DataError(f"{name}: the file is truncated or damaged. Copy or save it again.") from error
    except (OSError, zlib.error, getattr(module, "LZMAError", OSError)) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged, or not a {archive} archive ({error})"
        raise DataError(f"{name}: cannot be read: {reason}.") from error


def unify_line_ends(chunk: str) -> str:
    return chunk.replace("\r\n", "\n").replace("\r", "\n") if "\r" in chunk else chunk


def read_text(path: str, memory: int) -> str:
    return "".join(map(unify_line_ends, read_chunks(path, memory, cost=_TEXT_COST)))
