"""Run one command in its own process group and measure it."""

import math
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import psutil

Command = Sequence[object]
ROOT = Path(__file__).parents[2]
SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Run:
    status: Literal["done", "stopped", "failed", "skipped"]
    seconds: float = 0.0
    peak: int = 0  # bytes, when asked for

    @property
    def done(self) -> bool:
        return self.status == "done"

    @property
    def timed(self) -> bool:
        return self.status in ("done", "stopped")

    def __str__(self) -> str:
        digits = 3 if self.seconds < 1 else 2
        return f"{'' if self.done else '> '}{self.seconds:.{digits}f}" if self.timed else self.status


def measure(command: Command, stdout: Path, limit: float = math.inf, memory: bool = False) -> Run:
    """Time a command, stopping it at `limit`. Under a second, noise matters: take the best of three."""
    words = [str(word) for word in command]
    runs = [_once(words, stdout, limit, memory)]
    while len(runs) < 3 and runs[-1].timed and runs[0].seconds < 1:
        # A repeat of a finished run is never stopped, so `stdout` holds a whole answer.
        runs.append(_once(words, stdout, math.inf if runs[-1].done else limit, memory))
    if not runs[-1].timed:
        return runs[-1]
    best = min(runs, key=lambda run: (not run.done, run.seconds))
    return replace(best, peak=max(run.peak for run in runs))


def _once(words: list[str], stdout: Path, limit: float, memory: bool) -> Run:
    ended, stopped, peak = threading.Event(), False, 0

    def watch() -> None:
        nonlocal stopped, peak
        while not ended.wait(SAMPLE_SECONDS if memory else min(limit, threading.TIMEOUT_MAX)):
            if not memory or time.perf_counter() - start >= limit:
                stopped = True
                _stop(child.pid)
                return
            peak = max(peak, _tree_memory(child.pid))

    with stdout.open("wb") as out, tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, cwd=ROOT, start_new_session=True
            )
        except OSError as error:
            return _failed(words, str(error))
        watcher = threading.Thread(target=watch)
        try:
            watcher.start()
            # Popen.wait with a timeout polls, which would blur short runs.
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        finally:
            ended.set()
            watcher.join()
            _stop(child.pid)
        # Sampling can miss a brief peak. The kernel knows the largest single process, but starts from this one's size.
        if memory and usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        if stopped:
            return Run("stopped", limit, peak)
        if child.returncode:
            errors.seek(0)
            return _failed(words, f"exit {child.returncode}: {errors.read().strip()[-400:]}")
        return Run("done", seconds, peak)


def _failed(words: list[str], reason: str) -> Run:
    print(f"failed: {shlex.join(words)}\n  {reason}", file=sys.stderr)
    return Run("failed")


def _stop(group: int) -> None:
    # SIGTERM, unlike SIGKILL, lets joblib's resource tracker remove its shared memory.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGTERM)


def _tree_memory(pid: int) -> int:
    """The sum of PSS, which counts a page shared by several workers once (RSS where there is no PSS)."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                info = process.memory_full_info()
                total += getattr(info, "pss", info.rss)
    return total
