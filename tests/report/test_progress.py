"""The progress of a run that has no terminal."""

import re

from svmcv.report import progress
from tests.support import IRIS, SMALL_GRID, run


def test_a_long_run_without_a_terminal_writes_plain_lines(monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "_LINE_SECONDS", 0)
    told = run("grid", IRIS, *SMALL_GRID).stderr
    assert re.search(r"^progress: \d of 9 cells, 00:0\d, .*best \d+\.\d\d%$", told, re.MULTILINE)
    assert "\x1b" not in told and "\r" not in told
    assert run("grid", IRIS, *SMALL_GRID, "-q").stderr == ""
