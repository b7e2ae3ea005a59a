"""What the answer of `fit` says about its score."""

import re
from datetime import date, timedelta

import numpy as np
import pytest

from tests.samples import write
from tests.support import run
from tests.tables import csv_of

pytestmark = pytest.mark.usefixtures("no_workers")

ROWS = 70
DAYS = [date(2020, 1, 1) + timedelta(days) for days in range(ROWS)]
NOISE = np.random.default_rng(1).normal(size=(2, ROWS)).round(3)


def answer(folder, labels, **columns):
    path = write(folder / "rows.csv", csv_of(**columns, x=NOISE[0].tolist(), label=labels))
    return " ".join(run("fit", path, "-o", folder / "model").stdout.split())


def test_a_score_that_leans_on_shuffled_dates_is_not_promised_for_later_rows(tmp_path, no_rivals):
    weekly = (10 * np.array([day.weekday() in (1, 4) for day in DAYS]) + NOISE[1]).tolist()
    text = answer(tmp_path, weekly, day=list(map(str, DAYS)))
    assert "The model leans on day" in text and "add --time" in text
    assert "expect this only within these dates" in text and "on new rows" not in text
    assert "to expect" not in run("inspect", tmp_path / "model").stdout
    assert not re.search("Baseline [^;]*; within the interval", text)
    assert "R²" in text and "R2" not in text


def test_the_reason_for_groups_stands_beside_them_and_idle_dates_get_no_warning(tmp_path, no_rivals, rough_interval):
    labels = np.where(NOISE[0] > 0, "yes", "no").tolist()
    text = answer(tmp_path, labels, day=list(map(str, DAYS)), id=[f"p{row // 2}" for row in range(ROWS)])
    assert "groups from id (since rows share their id), seed 1" in text
    assert "leans on" not in text


def test_on_noise_the_baseline_is_said_to_lie_within_the_interval(tmp_path):
    text = answer(tmp_path, np.where(NOISE[1] > 0, "yes", "no").tolist())
    assert re.search(r"Baseline \S+ always predicting \w+; within the interval", text)
    assert "to expect" in run("inspect", tmp_path / "model").stdout
