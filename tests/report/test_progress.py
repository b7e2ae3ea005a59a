"""The estimate of the time left, and the progress of a run that has no terminal."""

import random
import re
from itertools import pairwise

import pytest

from svmcv.report import progress
from svmcv.report.progress import Countdown
from tests.support import IRIS, SMALL_GRID, run


def test_at_an_even_pace_the_estimate_is_exact():
    countdown = Countdown()
    assert [countdown.seconds_left(now, now / 100) for now in (1, 10, 50, 99)] == pytest.approx([None, 90, 50, 1])


def test_the_estimate_stays_steady_while_the_forecast_jumps():
    countdown, draw = Countdown(), random.Random(0)
    ends = [now + countdown.seconds_left(now, now / 1000 * draw.uniform(0.7, 1.3)) for now in range(30, 700)]
    assert max(abs(later - end) for end, later in pairwise(ends[100:])) < 25
    assert ends[-1] == pytest.approx(1000, rel=0.1)


def test_a_long_run_without_a_terminal_writes_plain_lines(monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "_LINE_SECONDS", 0)
    told = run("grid", IRIS, *SMALL_GRID).stderr
    assert re.search(r"^progress: \d of 9 cells, 00:0\d, .*best \d+\.\d\d%$", told, re.MULTILINE)
    assert "\x1b" not in told and "\r" not in told
    assert run("grid", IRIS, *SMALL_GRID, "-q").stderr == ""
