"""`fit` on rows that its usual choices do not suit."""

import json
import os
import re

import numpy as np
import pytest

from svmcv.data.dataset import first_seen_codes
from svmcv.formats.rows import read_rows
from svmcv.formats.source import Source
from svmcv.splits.splitter import Splitter
from tests.support import note_codes, refusal, result, run, spawn

HASTY = ("--time-limit", "0.01s", "-j", 1)  # each search scores only its first cell


pytestmark = pytest.mark.usefixtures("in_own_folder", "rough_interval")


def table(labels, name="rows.csv", seed=0, apart=1, **columns):
    """With a feature `x` that follows the labels."""
    x = apart * np.unique(labels, return_inverse=True)[1] + np.random.default_rng(seed).normal(size=len(labels))
    columns = columns | {"x": x.round(3), "y": labels}
    with open(name, "w") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])
    return name


def sites(count, rows=60):
    return [f"site{row * count // rows}" for row in range(rows)]


@pytest.mark.parametrize(("groups", "outer", "inner"), [(3, 3, 2), (5, 5, 3)])
def test_few_groups_get_fewer_folds(groups, outer, inner):
    splits = result("fit", table(["a", "b"] * 30, site=sites(groups)), "--groups", "site", *HASTY)["settings"]["splits"]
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
    assert result("fit", rows, "--groups", "site", *HASTY)["metric"] == "balanced-accuracy"


def test_a_rare_class_that_starts_late_gets_a_score():
    rows = table(["ok"] * 60 + (["sick"] + ["ok"] * 4) * 12)
    assert result("fit", rows, "--time", "rows", *HASTY)["metric"] == "balanced-accuracy"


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


@pytest.mark.parametrize("column", ["size", "day"])
def test_a_test_file_may_have_gaps_where_the_training_rows_have_none(column):
    labels, columns = (
        ["a", "b"] * 30,
        {"size": [row % 7 + 0.5 for row in range(60)], "day": ["2020-01-13", "2021-05-20", "2020-08-15"] * 20},
    )
    with_gap = columns | {column: ["", *columns[column][1:]]}
    found = result("fit", table(labels, **columns), "--test", table(labels, "test.csv", 1, **with_gap))
    assert found["score"] > 0.5 and len(found["rivals"]) == 2


def test_a_broken_scikit_learn_does_not_cost_the_model(tmp_path):
    (tmp_path / "sklearn.py").write_text("raise ImportError('a broken installation')")
    done = spawn("fit", table(["a", "b"] * 20), "-o", "model", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert "it failed" in done.stdout and (tmp_path / "model").exists()


def test_the_metric_says_whether_whole_numbers_are_classes():
    assert result("fit", table(list(range(18)) * 3), "--metric", "accuracy", *HASTY)["score"] < 1
    assert result("fit", table([1, 2, 3] * 8), "--metric", "mae", *HASTY)["metric"] == "mae"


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


def test_a_test_file_needs_no_groups():
    train = table(["a", "b"] * 15, site=sites(10, 30))
    assert result("fit", train, "--groups", "site", "--test", table(["a", "b"] * 10, "test.csv", 1))["interval"]


def test_test_rows_need_no_group_codes(tmp_path):
    (tmp_path / "rows").write_text("".join(f"{row % 2} qid:{row // 3} 1:{row % 2 + row / 20}\n" for row in range(30)))
    assert result("fit", "rows", "--test", "-", input="0 1:0.01\n1 1:2.51\n0 1:0.02\n")["test"]


def test_many_rows_in_few_groups_are_scored_on_folds():
    rows = table(["a", "b"] * 5000, apart=9, site=sites(3, 10_000))
    assert len(result("fit", rows, "--groups", "site", *HASTY)["folds"]) == 3


def test_a_score_without_an_interval_beats_no_rival_for_sure():
    shown = run("fit", table(["a", "a", "b"] * 6), "--test", "-", input="x,y\n3,b\n").stdout
    assert "perhaps by chance" in shown and "than the SVM" not in shown


def test_a_kept_id_is_written_once():
    rows = table(["a", "b"] * 5, id=[f"row{row}" for row in range(10)])
    run("train", rows, "-o", "model")
    assert run("predict", "model", rows, "--keep", "id", "-f", "csv").stdout.startswith("prediction,id\n")


def test_the_rivals_get_only_the_memory_that_the_fast_solver_leaves():
    rows, test = table(["a", "b"] * 100, apart=9), table(["a", "b"] * 5, "test.csv", 1)
    tight, roomy = (result("fit", rows, "--test", test, "--memory", limit) for limit in ("350M", "450M"))
    assert tight["engine"] == "screened" and not tight["rivals"] and len(roomy["rivals"]) == 2
