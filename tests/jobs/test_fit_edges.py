"""`fit` on rows that its usual choices do not suit."""

import json
import re

import numpy as np
import pytest

from svmcv.data.dataset import first_seen_codes
from svmcv.formats.rows import read_rows
from svmcv.formats.source import Source
from svmcv.splits.splitter import Splitter
from tests.support import note_codes, refusal, result, run


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(labels, name="rows.csv", seed=0, **columns):
    """With a feature `x` that follows the labels."""
    x = np.unique(labels, return_inverse=True)[1] + np.random.default_rng(seed).normal(size=len(labels))
    columns = columns | {"x": x.round(3), "y": labels}
    with open(name, "w") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])
    return name


def sites(count, rows=60):
    return [f"site{row * count // rows}" for row in range(rows)]


@pytest.mark.parametrize(("groups", "outer", "inner"), [(3, 3, 2), (5, 5, 3)])
def test_few_groups_get_fewer_folds(groups, outer, inner):
    splits = result("fit", table(["a", "b"] * 30, site=sites(groups)), "--groups", "site")["settings"]["splits"]
    assert (splits["folds"], splits["inner"]) == (outer, inner)


def test_two_groups_are_refused_without_advice_on_folds():
    error = refusal("fit", table(["a", "b"] * 30, site=sites(2)), "--groups", "site", status=None)
    assert "too few groups" in error and "--loo" not in error


def test_a_sample_cuts_groups_that_are_too_large_to_take_whole():
    data = read_rows(Source(table(["a", "b"] * 150)), 1 << 30)
    groups = first_seen_codes(np.arange(300) // 100)
    assert set(groups[Splitter(data, True, groups).sample(60, 1)]) == {0, 1, 2}


@pytest.mark.parametrize("sick", [6, 12])
def test_a_rare_class_in_one_or_two_groups_gets_a_score(sick):
    rows = table(["sick"] * sick + ["ok"] * (120 - sick), site=sites(20, 120))
    assert result("fit", rows, "--groups", "site")["metric"] == "balanced-accuracy"


def test_a_rare_class_that_starts_late_gets_a_score():
    rows = table(["ok"] * 60 + (["sick"] + ["ok"] * 4) * 12)
    assert result("fit", rows, "--time", "rows")["metric"] == "balanced-accuracy"


def test_notes_name_no_option_that_fit_lacks():
    done = run("fit", table(["sick"] * 3 + ["ok"] * 40), "-f", "json")
    found = json.loads(done.stdout)
    assert "small-class" in note_codes(found) and "only 3 rows" in done.stderr
    assert not re.search("-k|--balanced", done.stderr + str(found["notes"]))


def test_groups_go_with_a_test_file():
    train, test = (table(["a", "b"] * 30, name, seed, site=sites(10)) for seed, name in enumerate(["a.csv", "b.csv"]))
    assert len(result("fit", train, "--groups", "site", "--test", test)["rivals"]) == 2


def test_a_test_file_may_bring_a_third_class_to_a_threshold():
    labels = ["sick"] * 10 + ["ok"] * 70
    found = result("fit", table(labels), "--test", table([*labels, "odd"], "test.csv", 1))
    assert "unseen-labels" in note_codes(found) and found["rivals"]


def test_the_metric_says_whether_whole_numbers_are_classes():
    assert result("fit", table(list(range(18)) * 3), "--metric", "accuracy", "--time-limit", "0.01s")["score"] < 1
    assert result("fit", table([1, 2, 3] * 8), "--metric", "mae", "--time-limit", "0.01s")["metric"] == "mae"


def test_a_constant_quantity_is_refused():
    assert "every row has the label 1.5" in refusal("fit", table([1.5] * 20), status=None)


def test_boosting_is_left_out_on_wide_rows_and_the_answer_says_so():
    words = np.random.default_rng(0).permutation(2400).reshape(20, 120) + 1
    lines = (f"{row % 2} " + " ".join(f"{word}:1" for word in sorted(own)) for row, own in enumerate(words))
    assert re.search(r"Boosting +no score", run("fit", "-", input="\n".join(lines)).stdout)


def test_the_report_has_long_names_in_full(tmp_path):
    name = "a name that is too long for a figure or for one line of a terminal"
    run("fit", table(["a", "b"] * 10, **{name: [1, 2, 4, 3, 5] * 4}), "--report", "report.html")
    assert name in (tmp_path / "report.html").read_text()
