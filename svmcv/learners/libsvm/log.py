"""What LIBSVM prints while it solves, which is the only sign of a failed or unfinished solution."""

import ctypes
import os
import re
import sys
import tempfile
import zlib
from functools import cache
from typing import NamedTuple

from svmcv.learners.libsvm.library import libc, libsvm

_SUPPORT = re.compile(rb"nSV = (\d+), nBSV = (\d+)")
_OBJECTIVE = re.compile(rb"obj = [^\n]*(nan|inf)")


class SolverLog(NamedTuple):
    """A summary over every problem solved: each pair of classes, in each fold."""

    broken: bool = False  # an objective or a rho is NaN or infinite
    capped: bool = False  # the iteration limit was reached
    all_have_free: bool = False  # every problem has a support vector strictly inside its bounds
    unbounded_trace: int | None = None  # a checksum of the solver's path, if no vector ends at its bound


class LogCapture:
    """Takes over this process's stdout and stderr, so only a worker may make one.

    LIBSVM prints through C's puts, since a Python callback would be entered millions of times.
    """

    def __init__(self) -> None:
        if hasattr(os, "memfd_create"):  # conda-forge's Python lacks it, as do macOS and Windows
            self._file = open(os.memfd_create("libsvm-log"), "w+b", buffering=0)  # noqa: SIM115
        else:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        if sys.platform == "linux":
            # PYTHONUNBUFFERED unbuffers C's stdout too, which would make a system call of every dot.
            self._buffer = ctypes.create_string_buffer(1 << 16)
            libc().setvbuf(ctypes.c_void_p.in_dll(libc(), "stdout"), self._buffer, 0, ctypes.c_size_t(1 << 16))
        for descriptor in (1, 2):
            os.dup2(self._file.fileno(), descriptor)
        libsvm().svm_set_print_string_function(ctypes.cast(libc().puts, ctypes.c_void_p))

    def take(self) -> SolverLog:
        """Summarise and forget what was printed since the last call."""
        libc().fflush(None)
        self._file.seek(0)
        text = self._file.read()
        self._file.seek(0)
        self._file.truncate()
        support = set(_SUPPORT.findall(text))
        unbounded = support and all(bounded == b"0" for _, bounded in support)
        return SolverLog(
            broken=(b"nan" in text or b"inf" in text) and bool(_OBJECTIVE.search(text)),
            capped=b"max number of iterations" in text,
            all_have_free=bool(support) and all(total != bounded for total, bounded in support),
            # The printed ν is the sum of the coefficients over C, so it differs even on one path.
            unbounded_trace=zlib.crc32(re.sub(rb"nu = [^\n]*", b"", text)) if unbounded else None,
        )


@cache
def worker_log() -> LogCapture:
    """This worker's one capture."""
    return LogCapture()
