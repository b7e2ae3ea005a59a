"""Output files: checked before the work starts, and written whole or not at all."""

import codecs
import os
import re
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress

from svmcv.errors import RunError, UsageError

# The suffixes that the reader unpacks, and the module for each.
ARCHIVES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_OPENINGS = {
    "a model": rb"svm_type\s",
    "a range file": rb"[xy]\s*\n",
    "a file of predictions": rb"row[,\t]fold[,\t]",
    "a plot": rb"\x89PNG|%PDF-|<\?xml|<svg",
}


def check_outputs(outputs: Mapping[str, str | None], inputs: Iterable[str | None]) -> None:
    """Refuse paths, given by option name, that cannot be written or whose writing would lose something."""
    taken = {_identity(path): "an input" for path in inputs if path}
    for option, path in outputs.items():
        if path is None:
            continue
        if not os.path.basename(path) or os.path.isdir(path):
            raise UsageError(f"{option} {path}: this is not a file name.")
        if path.lower().endswith(tuple(ARCHIVES)):
            raise UsageError(f"{option} {path}: outputs are not compressed. Leave out the suffix.")
        if path != "-" and _is_stream(path):
            continue
        identity = "stdout" if path == "-" else _identity(path)
        if identity in taken:
            raise UsageError(f"{option} {path}: that file is also {taken[identity]}. Choose another name.")
        taken[identity] = f"the output of {option}"
        if path != "-":
            _check_writable(option, path)


def protect_content(option: str, path: str, kind: str) -> None:
    """An output replaces only an empty file, or one of its own kind."""
    if is_occupied(path):
        with open(path, "rb") as file:
            head = file.read(1 << 10).removeprefix(codecs.BOM_UTF8).lstrip()
        if not re.match(_OPENINGS[kind], head):
            raise UsageError(f"{option} {path}: that file exists and is not {kind}. Choose another name.")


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


def _identity(path: str) -> object:
    try:
        status = os.fstat(0) if path == "-" else os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
