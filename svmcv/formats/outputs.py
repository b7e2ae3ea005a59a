"""Output files: checked before the work starts, and written whole or not at all."""

import codecs
import os
import re
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from svmcv.errors import RunError, UsageError

# The suffixes that the reader unpacks, and the module for each.
ARCHIVES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_BINARY_TABLES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".feather", ".sav", ".dta")
STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
PLOT_MARK = "svmcv plot"  # in a plot's metadata
_LOOK = 1 << 16  # the bytes at each end of a file that tell its kind


class OutputKind(NamedTuple):
    """A kind of output, and a pattern that only a file of that kind matches."""

    name: str
    pattern: bytes


MODEL = OutputKind("a model", rb"svm_type \w+\s+kernel_type \w+\s")
BARE_MODEL = OutputKind("a bare LIBSVM model", MODEL.pattern + rb"(?!.*\nend \w{8}\s*\Z)")
RANGES = OutputKind(
    "a range file", rb"(y\s+(\S+ \S+\s+){2})?x\s+\S+ \S+\s+(\d+ [-+\d.e]+ [-+\d.e]+\s+)+(\Z|.{%d})" % _LOOK
)
PREDICTIONS = OutputKind(
    "a file of predictions",
    rb"row([,\t])fold\1label\1prediction(\1repeat)?(\1decision)?(\1\W?probability_[^\n]*)?(\1group)?(\1id)?\r?\n",
)
PLOT = OutputKind(
    "a plot that svmcv drew",
    rb"(\x89PNG.*tEXtSoftware\0|%PDF-.*/Creator \(|<\?xml.*<dc:title>)" + PLOT_MARK.encode(),
)
REPORT_MARK = (
    '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="generator" content="svmcv">'
)
REPORT = OutputKind("a report that svmcv wrote", re.escape(REPORT_MARK.encode()))


class Output(NamedTuple):
    option: str
    path: str | None  # None if it was not asked for
    kind: OutputKind | None = None  # None where the writer itself decides what it may replace


def check_outputs(outputs: Iterable[Output], inputs: Iterable[str | None], *, force: bool = False) -> None:
    """Refuse outputs that cannot be written, or whose writing would lose something.

    An output replaces only a file of its own kind, or with `force` any file; but never an input.
    """
    taken: dict[object, str] = {_identity(path): "an input" for path in inputs if path}
    redirected = _identity(1) if stat.S_ISREG(os.fstat(1).st_mode) else "standard output"
    if redirected in taken:
        raise UsageError("standard output is redirected to a file that is also an input. Choose another name.")
    for option, path, kind in outputs:
        if path is None:
            continue
        if not os.path.basename(path) or os.path.isdir(path):
            raise UsageError(f"{option} {path}: this is not a file name.")
        if path.lower().endswith(tuple(ARCHIVES)):
            raise UsageError(f"{option} {path}: outputs are not compressed. Leave out the suffix.")
        if path.lower().endswith(_BINARY_TABLES):
            raise UsageError(f"{option} {path}: svmcv writes text, and not this format. For rows, name the file .csv.")
        if path != "-" and _is_stream(path):
            if os.path.isfile(path) and taken.get(_identity(path)) == "an input":  # a descriptor that is open on it
                raise UsageError(f"{option} {path}: that file is also an input. Choose another name.")
            continue
        identity = redirected if path == "-" else _identity(path)
        if identity in taken:
            raise UsageError(f"{option} {path}: that file is also {taken[identity]}. Choose another name.")
        taken[identity] = f"the output of {option}"
        if path != "-":
            if identity == redirected:
                raise UsageError(f"{option} {path}: standard output goes to that file too. Choose another name.")
            _check_writable(option, path)
        if kind and not force and is_occupied(path) and not _is_kind(path, kind):
            raise occupied(option, path, f"is not {kind.name}")


def occupied(option: str, path: str, reason: str) -> UsageError:
    return UsageError(f"{option} {path}: that file exists and {reason}. Choose another name, or add --force.")


def _is_kind(path: str, kind: OutputKind) -> bool:
    with open(path, "rb") as file:
        head = file.read(2 * _LOOK).removeprefix(codecs.BOM_UTF8)
        file.seek(max(file.tell(), os.path.getsize(path) - _LOOK))
        return bool(re.match(kind.pattern, head + file.read(), re.DOTALL))


def is_occupied(path: str) -> bool:
    return path != "-" and os.path.isfile(path) and not _is_stream(path) and os.path.getsize(path) > 0


def write_files(contents: Mapping[str, Iterable[str | bytes]]) -> None:
    """Write every file under a temporary name, and only then move them all into place."""
    drafts: dict[str, str] = {}
    path = ""
    try:
        for path, pieces in contents.items():
            encoded = (p.encode(errors="surrogateescape") if isinstance(p, str) else p for p in pieces)
            if path == "-":
                sys.stdout.buffer.writelines(encoded)
                sys.stdout.flush()
            elif _is_stream(path):
                with open(path, "ab") as stream:
                    stream.writelines(encoded)
            else:
                folder = os.path.dirname(os.path.realpath(path))
                drafts[path] = os.path.join(folder, f".svmcv-{os.urandom(6).hex()}.part")
                _write_draft(drafts[path], path, encoded)
        for path, draft in drafts.items():
            os.replace(draft, os.path.realpath(path))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(f"{path}: cannot be written: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            with suppress(FileNotFoundError):
                os.unlink(draft)


def _write_draft(draft: str, path: str, pieces: Iterable[bytes]) -> None:
    with open(draft, "xb") as file:
        if os.path.exists(path):
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


def _check_writable(option: str, path: str) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise UsageError(f"{option} {path}: its folder does not exist.")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise UsageError(f"{option} {path}: there is no permission to write it.")


def _is_stream(path: str) -> bool:
    """Devices, pipes and open descriptors are written in place: renaming over one would destroy it."""
    return path.startswith(("/dev/std", "/dev/fd/")) or (os.path.exists(path) and not os.path.isfile(path))


def _identity(file: str | int) -> object:
    """Equal for all names of one file. As an input, - is descriptor 0."""
    try:
        status = os.stat(0 if file == "-" else file)
    except OSError:
        return os.path.realpath(str(file))
    return status.st_dev, status.st_ino
