"""Progress on stderr, for runs that are long enough to need it: live on a terminal, elsewhere a line now and then."""

import io
import sys
import threading
import time
from datetime import timedelta
from typing import TYPE_CHECKING

from svmcv.progress import Progress
from svmcv.report.page import Page
from svmcv.report.parts import show_heading
from svmcv.report.stderr import tell
from svmcv.report.text import score_text

if TYPE_CHECKING:
    from rich.live import Live
    from rich.text import Text

    from svmcv.resampling.run import Run
    from svmcv.search.search import Search

_DELAY_SECONDS, _FRAME_SECONDS = 0.4, 0.2
_FIRST_LINE_SECONDS, _LINE_SECONDS = 10.0, 30.0


class ProgressDisplay:
    """Shows progress on the terminal until it is closed. It has no thread, because the process forks."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_live = sys.stderr.isatty()
        self._started = time.monotonic()
        self._due = self._started + (_DELAY_SECONDS if self._is_live else _FIRST_LINE_SECONDS)
        self._live: Live | None = None
        self._search: tuple[Run, Search] | None = None
        self._map: tuple[int, Text] | None = None  # as it was drawn for this many cells

    def follow(self, run: "Run", search: "Search") -> None:
        self._search = run, search

    def show(self, progress: Progress) -> None:
        with self._lock:
            if (now := time.monotonic()) < self._due:
                return
            self._due = now + (_FRAME_SECONDS if self._is_live else _LINE_SECONDS)
            share = progress.share()
            words = self._words(progress, share, now - self._started)
            if self._is_live:
                self._draw(share, "  ".join(words))
            else:
                tell(", ".join(words), "progress")

    def close(self) -> None:
        """Clear the terminal. The display starts again if there is more to show."""
        if self._live:
            self._live.stop()
            self._live = None

    def _words(self, progress: Progress, share: float, elapsed: float) -> list[str]:
        words = [progress.stage] if progress.stage else []
        if self._search and not progress.stage:
            *_, search = self._search
            words.append(f"{search.finished:,} of {search.expected:,} cells")
        elif 0 < share < 1:
            words.append(f"{share:.0%}")
        if progress.step:
            words.append(progress.step)
        words.append(str(timedelta(seconds=round(elapsed))).removeprefix("0:"))
        if progress.best is not None and progress.best[0] is not None:
            words.append(f"best {score_text(*progress.best)}")
        return words

    def _draw(self, share: float, words: str) -> None:
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        if self._live is None:
            console = Console(stderr=True, highlight=False)
            self._live = Live(
                console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._live.start()
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(1, share, width=16, pulse=share == 0), words)
        picture = self._picture()
        fits = picture is not None and picture.plain.count("\n") + 2 < self._live.console.height
        self._live.update(Group(picture, row) if picture and fits else row, refresh=True)

    def _picture(self) -> "Text | None":
        """The heading, and the heat map as far as it has come."""
        from rich.text import Text

        from svmcv.report.heat_map import show_map

        if self._search is None or self._search[1].space.continuous:
            return None
        run, search = self._search
        if self._map is None or self._map[0] != search.finished:
            page = Page(sys.stderr, into=(text := io.StringIO()))
            show_heading(page, run, search.space.fields)
            show_map(page, search.space, run.scorer, search.ranking())
            self._map = search.finished, Text.from_ansi(text.getvalue())
        return self._map[1]
