"""A progress bar on stderr, for runs that last long enough to need one."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from svmcv.progress import Progress
from svmcv.report.text import score_text

if TYPE_CHECKING:
    from rich.live import Live

_DELAY_SECONDS = 0.4
_FRAME_SECONDS = 0.1


class _Bar:
    """It has no thread of its own, because the process forks its workers."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._due = self._started + _DELAY_SECONDS
        self._live: Live | None = None

    def show(self, progress: Progress) -> None:
        with self._lock:
            if (now := time.monotonic()) >= self._due:
                self._due = now + _FRAME_SECONDS
                self._draw(progress, now - self._started)

    def _draw(self, progress: Progress, elapsed: float) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        if self._live is None:
            console = Console(stderr=True, highlight=False)
            self._live = Live(
                console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._live.start()
        share = min(progress.done / progress.total, 1) if progress.total else 0
        words = [progress.stage, f"{share:.0%}" if share else "", _clock(elapsed)]
        if 0 < share < 1:
            words.append(f"about {_clock(elapsed / share - elapsed)} left")
        if progress.best is not None:
            words.append(f"best {score_text(*progress.best)}")
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(1, share, width=16, pulse=share == 0), "  ".join(filter(None, words)))
        self._live.update(row, refresh=True)

    def close(self) -> None:
        if self._live:
            self._live.stop()


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, 1e9)))).removeprefix("0:")


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    bar = _Bar()
    try:
        yield Progress() if quiet or not sys.stderr.isatty() else Progress(bar.show)
    finally:
        bar.close()
