"""The progress of a run that has no terminal."""

import itertools
import re
from types import SimpleNamespace

from svmcv.report import progress
from tests.support import IRIS, SMALL_GRID, run


def test_a_long_run_without_a_terminal_writes_plain_lines(monkeypatch):
    minute_by_minute = itertools.count(0, 60)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(minute_by_minute)))
    told = run("grid", IRIS, *SMALL_GRID).stderr
    assert re.search(r"^progress: \d of 9 cells, [\d:]+:00, .*best \d+\.\d\d%$", told, re.MULTILINE)
    assert "\x1b" not in told and "\r" not in told
    assert run("grid", IRIS, *SMALL_GRID, "-q").stderr == ""
