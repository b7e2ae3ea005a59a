"""What a model remembers of the run that made it. It has no date, so the same run writes the same bytes."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcv import __version__
from svmcv.formats.text import is_pipe
from svmcv.learners.libsvm.library import libsvm_version


class Origin(NamedTuple):
    command: str
    data_sha256: str | None  # of the file's bytes
    seed: int
    versions: dict[str, str]
    score: float | None = None  # from `fit`: the one to expect on new rows
    metric: str | None = None
    interval: tuple[float, float] | None = None


def versions() -> dict[str, str]:
    python = ".".join(map(str, sys.version_info[:3]))
    libraries = {"svmcv": __version__, "libsvm": libsvm_version(), "numpy": np.__version__}
    return libraries | {"python": python, "platform": sys.platform}


class Digest:
    """The SHA-256 of an input. A pipe cannot be read again, so its bytes are hashed as the reader takes them."""

    def __init__(self, path: str) -> None:
        from hashlib import sha256  # it is slow to load

        self._path, self._hash = path, sha256()
        self._is_stream = path == "-" or is_pipe(path)

    def watching(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if self._is_stream:
                self._hash.update(chunk)
            yield chunk

    def result(self) -> str:
        if not self._is_stream:
            with open(self._path, "rb") as file:
                while chunk := file.read(1 << 20):
                    self._hash.update(chunk)
        return self._hash.hexdigest()
