"""A path, a pipe or an archive as chunks of whole lines."""

import codecs
import importlib
import io
import json
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator

from svmcv.errors import DataError
from svmcv.formats.outputs import ARCHIVES
from svmcv.words import size_text

_CHUNK = 1 << 18
# Parsing needs up to this many bytes for each character of a line, and of a whole range or groups file.
_LINE_COST = 64
_TEXT_COST = 8
_PROCESS_BYTES = 80 << 20
_BURST = 1 << 12  # a pipe that brings so many bytes at once is fed by a file, and more is about to come
_PAUSE_SECONDS = 0.01


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def archive_of(path: str) -> str | None:
    """The module that unpacks this file, if its suffix says that it is packed."""
    return ARCHIVES.get(os.path.splitext(path)[1].lower())


def is_pipe(path: str) -> bool:
    """Whether the input comes from another program or a keyboard, which may wait for an answer before it goes on."""
    try:
        return not stat.S_ISREG(os.stat(0 if path == "-" else path).st_mode)
    except OSError:  # reading it will name the cause
        return False


def room(memory: int) -> int:
    """What is left for data beside Python and the parser. A tiny budget still takes a tiny file."""
    return max(memory - _PROCESS_BYTES, min(memory, _PROCESS_BYTES // 4))


def too_large(path: str, memory: int) -> DataError:
    return DataError(
        f"{display_name(path)}: the input does not fit the memory limit of {size_text(memory)}. "
        "Raise --memory, or use fewer rows."
    )


def read_bytes(
    path: str,
    memory: int,
    *,
    cost: int = 1,
    line_cost: int = _LINE_COST,
    encoding: str | None = None,
    live: bool = False,
) -> Iterator[bytes]:
    """The content, in chunks of whole lines with their ends as written. UTF-16 or a named `encoding` becomes UTF-8.

    The caller will hold `cost` bytes for each one: 0 if it streams. If it is `live`, no chunk waits for the next line.
    """
    longest = max(memory // line_cost, _CHUNK)
    total = 0
    pending = list[bytes]()
    for piece in _pieces(path, encoding, live):
        total += len(piece)
        if total * cost > room(memory):
            raise too_large(path, memory)
        # A carriage return at the very end may be half of a line end.
        end = 1 + (piece.rfind(b"\n") if b"\n" in piece else piece.rfind(b"\r", 0, -1))
        if end and (live or len(piece) >= _CHUNK // 4):
            yield b"".join([*pending, memoryview(piece)[:end]])
            pending = [piece[end:]]
        elif not end and sum(map(len, pending)) + len(piece) > longest:
            raise DataError(
                f"{display_name(path)}: a line is longer than {size_text(longest)}, the most that the memory "
                f"limit of {size_text(memory)} allows. Check the line ends, or raise --memory."
            )
        else:
            pending.append(piece)
    if rest := b"".join(pending):
        yield rest


def _pieces(path: str, encoding: str | None, live: bool) -> Iterator[bytes]:
    name = display_name(path)
    archive = archive_of(path)
    module = importlib.import_module(archive or "io")
    try:
        with open(0, "rb", closefd=False) if path == "-" else module.open(path, "rb") as raw:
            found = encoding or json.detect_encoding(raw.peek(4)[:4])
            pieces: Iterator[bytes] = iter(lambda: _arrived(raw) if live else raw.read(_CHUNK), b"")
            if encoding or not found.startswith("utf-8"):
                pieces = map(str.encode, codecs.iterdecode(pieces, found))
            yield next(pieces, b"").removeprefix(codecs.BOM_UTF8)
            yield from pieces
    except (EOFError, UnicodeError) as error:
        if encoding and isinstance(error, UnicodeError):
            raise DataError(f"{name}: its text is not {encoding}. Correct --encoding, or leave it out.") from error
        raise DataError(f"{name}: the file is truncated or damaged. Copy or save it again.") from error
    except IsADirectoryError as error:
        if any(file.endswith(".parquet") for _, _, files in os.walk(path) for file in files):
            raise DataError(f"{name}: this is a folder of Parquet files. Join them into one file.") from error
        raise DataError(f"{name}: cannot be read: it is a directory.") from error
    except (OSError, zlib.error, getattr(module, "LZMAError", OSError)) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged, or not a {archive} archive ({error})"
        raise DataError(f"{name}: cannot be read: {reason}.") from error


def _arrived(pipe: io.BufferedReader) -> bytes:
    """What has come through so far. It waits only if that is nothing."""
    from select import select

    parts = [pipe.read1(_CHUNK)]
    while sys.platform != "win32" and len(parts[-1]) >= _BURST and sum(map(len, parts)) < 4 * _CHUNK:
        if not select([pipe], [], [], _PAUSE_SECONDS)[0]:
            break
        parts.append(pipe.read1(_CHUNK))
    return b"".join(parts)


def as_strings(chunks: Iterable[bytes]) -> Iterator[str]:
    """Bytes that are not UTF-8 are kept in a form that is written back as they were."""
    return (chunk.decode(errors="surrogateescape") for chunk in chunks)


def unify_line_ends(chunk: str) -> str:
    return chunk.replace("\r\n", "\n").replace("\r", "\n") if "\r" in chunk else chunk


def read_text(path: str, memory: int) -> str:
    return whole_text(map(unify_line_ends, as_strings(read_bytes(path, memory, cost=_TEXT_COST))), path, memory)


def whole_text(chunks: Iterable[str], path: str, memory: int) -> str:
    """The chunks as one text, if there is room to parse it all at once."""
    if len(text := "".join(chunks)) * _TEXT_COST > room(memory):
        raise too_large(path, memory)
    return text
