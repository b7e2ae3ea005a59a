"""--sample, --refine and --time-limit, and the order that makes a search worth cutting short."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmcv.engine import runner
from svmcv.learners.libsvm.svm import Svm
from svmcv.scoring.tuning import assess_outcome
from svmcv.search import search
from svmcv.search.refine import refine
from svmcv.search.space import AxisRange, SearchOptions, choose_space
from svmcv.search.strategies import full_grid
from tests.samples import blobs, write_rows
from tests.support import (
    CANCER,
    IRIS,
    SMALL_GRID,
    WINE,
    note_codes,
    points,
    predicted,
    refusal,
    result,
    run,
    without_origin,
)

NARROW = "--log2c", "-7,-3,2", "--log2g", "-9,-5,2"
STRATEGIES = [(), ("--search", "climb"), ("--search", "evolve", "--budget", 20)]


def test_a_sample_keeps_the_class_shares_and_the_winner_is_refitted_on_all_rows(tmp_path):
    path = write_rows(tmp_path / "rows", *blobs((300, 100)))
    found, rows = predicted(tmp_path, "grid", path, *SMALL_GRID, "--sample", 80, "--refit", tmp_path / "model")
    assert (found["sample"], found["data"]["rows"]) == (80, 400)
    assert np.unique(rows["label"], return_counts=True)[1].tolist() == [20, 60]
    alone = run("train", path, "-c", found["best"]["c"], "-g", found["best"]["gamma"], "-o", "-").stdout
    assert without_origin((tmp_path / "model").read_text()) == without_origin(alone)


def test_the_scores_on_a_sample_are_those_of_a_file_of_its_rows(tmp_path):
    found, rows = predicted(tmp_path, "grid", WINE, "--scale", *SMALL_GRID, "--sample", 60)
    lines = WINE.read_text().splitlines(keepends=True)
    (tmp_path / "part").write_text("".join(lines[int(row) - 1] for row in rows["row"]))
    assert found["cells"] == result("grid", tmp_path / "part", "--scale", *SMALL_GRID)["cells"]


def test_a_sample_follows_the_seed_and_takes_whole_groups(tmp_path):
    path = write_rows(tmp_path / "rows", *blobs((100, 100)), np.arange(200) // 4)
    command = "grid", path, *SMALL_GRID, "--groups", "qid", "--sample", 60, "--seed"
    one, again, other = (predicted(tmp_path, *command, seed)[1]["row"].tolist() for seed in (1, 1, 2))
    assert one == again != other
    assert set(np.unique((np.array(one) - 1) // 4, return_counts=True)[1]) == {4}


def test_the_report_says_whose_scores_it_shows():
    table = run("grid", CANCER, *SMALL_GRID, "--sample", 100).stdout
    assert "a sample of 100 rows" in " ".join(table.split()) and "on the sample" in table
    assert result("grid", IRIS, *SMALL_GRID, "--sample", 150) == result("grid", IRIS, *SMALL_GRID)


def test_nested_searches_on_a_sample_and_tests_every_row(calls):
    found = result("nested", CANCER, *SMALL_GRID, "-k", 2, "--sample", 50, "--engine", "native")
    assert sum(fold["test_rows"] for fold in found["folds"]) == 569
    assert {call["rows"] for call in calls.take()} == {50, 284, 285}


@given(st.integers(-20, 30), st.integers(-30, 15))
def test_refining_finds_the_bottom_of_a_bowl_anywhere_to_a_quarter_step(c, g):
    bottom, seen = (c / 2, g / 2), {}

    def losses(batch):
        seen.update((point, math.dist(point, bottom)) for point in batch)
        return [seen[point] for point in batch]

    space = choose_space(SearchOptions({"c": AxisRange(1, 5, 2), "gamma": AxisRange(-5, -1, 2)}), Svm(), ())
    full_grid(space, losses, 1)
    refine(space, losses, lambda: min(seen, key=seen.get))
    assert min(seen, key=seen.get) == bottom


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_refining_leaves_the_edge_after_any_search(strategy):
    plain, refined = (result("grid", CANCER, *NARROW, *strategy, *more) for more in ([], ["--refine"]))
    assert refined["best"]["log2c"] > -3 and refined["best"]["score"] > plain["best"]["score"] + 0.02
    assert "edge" not in note_codes(refined)
    assert set(points(plain)) < set(points(refined))


def test_refining_keeps_nu_within_its_bounds():
    found = result("grid", IRIS, "-s", "nu-svc", "--nu-range", "0.1,0.3", "-g", 0.25, "--refine")
    nus = {cell["nu"] for cell in found["cells"]}
    assert len(nus) > 3 and min(nus) > 0 and max(nus) <= 1


def test_nested_refines_in_each_outer_fold():
    first, second = result("nested", CANCER, *NARROW, "-k", 2, "--refine")["folds"]
    assert first["log2c"] > -3 and second["log2c"] > -3


def test_a_sampled_and_refined_search_resumes(tmp_path, calls):
    command = "grid", CANCER, *NARROW, "--sample", 200, "--refine", "--resume", tmp_path / "journal"
    first = result(*command)
    calls.take()
    assert (result(*command)["cells"], calls.take()) == (first["cells"], [])
    assert "sample (was 200, now 100)" in refusal(*command[:-5], "--sample", 100, *command[-3:], status=1)


@pytest.fixture
def hasten(monkeypatch):
    """The runner's clock gains a second for each finished cell, so a limit allows a known amount of work."""
    started, finished = runner.time.monotonic(), []

    class Clock:
        monotonic = staticmethod(lambda: started + len(finished))

    def counted(outcome, scorer):
        finished.append(outcome)
        return assess_outcome(outcome, scorer)

    monkeypatch.setattr(search, "assess_outcome", counted)
    monkeypatch.setattr(runner, "time", Clock)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_at_the_time_limit_the_best_so_far_is_refitted_and_tested(tmp_path, hasten, strategy):
    files = "--refit", tmp_path / "model", "--test", CANCER
    found = result("grid", CANCER, "-j", 1, "--time-limit", "3s", *strategy, *files)
    assert not found["complete"] and 3 <= len(found["cells"]) < 20 and "time-limit" in note_codes(found)
    assert found["test"]["score"] == result("predict", tmp_path / "model", CANCER)["score"]


def test_a_search_that_ran_out_of_time_goes_on_from_its_journal(tmp_path, hasten):
    command = "grid", IRIS, "-j", 1, "--resume", tmp_path / "journal"
    assert not result(*command, "--time-limit", 30)["complete"]
    assert result(*command)["cells"] == result("grid", IRIS)["cells"]


def test_a_limit_that_is_not_reached_changes_nothing():
    assert result("grid", IRIS, *SMALL_GRID, "--time-limit", "2h") == result("grid", IRIS, *SMALL_GRID)


def test_a_limit_before_any_cell_names_the_way_out():
    assert "--sample" in run("grid", CANCER, "--time-limit", "0.001s", status=1).stderr


@pytest.mark.parametrize("path", [CANCER, IRIS])
def test_the_first_quarter_of_a_grid_has_a_cell_near_the_best(tmp_path, path):
    best = result("grid", path, "-j", 1, "--time-limit", "1h", "--resume", tmp_path / "journal")["best"]["score"]
    in_order = [json.loads(line)["score"] for line in (tmp_path / "journal").read_text().splitlines()[1:]]
    assert max(in_order[:27]) > best - 0.007


@pytest.mark.parametrize("groups", [None, np.arange(2012) // 4])
def test_a_sample_has_rows_of_every_class(tmp_path, groups):
    path = write_rows(tmp_path / "rows", *blobs((2000, 8, 4), (1, 2, 3)), groups)
    options = () if groups is None else ("--groups", "qid")
    found, rows = predicted(tmp_path, "grid", path, "-c", 1, "--log2g", 0, "--sample", 200, *options)
    assert np.bincount(rows["label"].astype(int))[2:].tolist() == [8, 4]
    # The 12 rare rows lie in 11 groups of 4, which come on top of the 200.
    assert found["sample"] == len(rows) and len(rows) == (200 if groups is None else 244)


def test_a_tie_does_not_draw_the_winner_past_an_edge():
    best = result("grid", CANCER, "--log2c", "-15,-11,2", "--log2g", "-15,-11,2", "--refine")["best"]
    assert (best["log2c"], best["log2g"]) == (-15, -15)
