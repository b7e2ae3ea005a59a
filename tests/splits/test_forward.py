"""--time: each fold trains only on earlier rows."""

import datetime
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.svm import SVC

from svmcv.errors import UsageError
from svmcv.splits.forward import Timeline
from tests.samples import blobs, write, write_rows
from tests.support import IRIS, PENGUINS, fold_scores, note_codes, records, refusal, result, run

X, Y = blobs((60, 43))
EXACT = "-e", 1e-7


@pytest.fixture
def rows(tmp_path):
    return write_rows(tmp_path / "rows", X, Y)


def walk(path, *, mixed=False, seed=0):
    """The label is the direction of a random walk's next 20 steps, which nothing can predict."""
    level = np.random.default_rng(seed).normal(size=670).cumsum()
    lines = [
        f"{datetime.date(2020, 1, 1) + datetime.timedelta(n)},{level[n]:.3f},{level[n - 50 : n].mean():.3f},"
        f"{'up' if level[n + 20] > level[n] else 'down'}\n"
        for n in range(50, 650)
    ]
    if mixed:
        random.Random(1).shuffle(lines)
    return write(path, "day,level,trend,label\n" + "".join(lines))


@pytest.mark.parametrize(("folds", "gap"), [(5, 0), (3, 7)])
def test_the_folds_are_scikit_learns(rows, folds, gap):
    found = result("cv", rows, "--time", "rows", "-k", folds, "--gap", gap, *EXACT)
    splits = list(TimeSeriesSplit(folds, gap=gap).split(X))
    assert [(fold["train_rows"], fold["test_rows"]) for fold in found["folds"]] == [tuple(map(len, s)) for s in splits]
    models = [SVC(gamma=1 / 3, tol=1e-7).fit(X[train], Y[train]) for train, _ in splits]
    assert fold_scores(found) == [
        model.score(X[test], Y[test]) for model, (_, test) in zip(models, splits, strict=True)
    ]
    tested = np.concatenate([test for _, test in splits])
    assert found["last_label_baseline"] == np.mean(Y[tested] == Y[tested - gap - 1])


def test_inner_folds_go_forward_too(rows):
    found = result("nested", rows, "--time", "rows", "-k", 2, "--inner", 3, "--log2c", "-3,3,6", "-g", 0.3, *EXACT)
    search = GridSearchCV(SVC(gamma=0.3, tol=1e-7), {"C": [1 / 8, 8]}, cv=TimeSeriesSplit(3))
    for fold, (train, test) in zip(found["folds"], TimeSeriesSplit(2).split(X), strict=True):
        search.fit(X[train], Y[train])
        assert (fold["inner_score"], fold["score"]) == pytest.approx(
            (search.best_score_, search.score(X[test], Y[test]))
        )


@given(st.lists(st.integers(0, 12), min_size=3, max_size=40), st.integers(1, 4), st.integers(0, 4), st.data())
def test_rows_of_one_time_stay_together_and_the_gap_is_kept_in_any_subset(times, folds, gap, data):
    times = np.array(times)
    rows = np.array(sorted(data.draw(st.sets(st.integers(0, len(times) - 1), min_size=2))))
    try:
        partition = Timeline.of(times, gap).partition(rows, folds, len(rows) // (folds + 1), 1)
    except UsageError:
        assert gap or len(set(times[rows])) <= folds
        return
    assert len(set(partition.tested)) == len(partition.tested) and set(partition.order) == set(rows)
    for fold in range(folds):
        trained, tested = times[partition.train(fold)], times[partition.test(fold)]
        assert (
            trained.max() < tested.min() and np.count_nonzero((times > trained.max()) & (times < tested.min())) >= gap
        )
        assert np.isin(times[rows], tested).sum() == len(tested)


def test_a_random_walk_falls_to_chance_in_whatever_order_it_is_saved(tmp_path):
    ordered, mixed, options = walk(tmp_path / "a.csv"), walk(tmp_path / "b.csv", mixed=True), ("-c", 32, "-g", 32)
    flattered = result("cv", ordered, "--drop", "day", *options)
    honest, again = (result("cv", path, "--time", "day", "--gap", 20, *options) for path in (ordered, mixed))
    assert flattered["score"] > 0.75 and "time-order" in note_codes(flattered)
    assert honest["score"] < 0.62 and "time-order" not in note_codes(honest)
    assert honest["folds"] == again["folds"] and honest["data"]["columns"] == ["level", "trend"]


def test_without_a_gap_the_last_label_is_the_baseline_to_beat(tmp_path):
    done = run("cv", walk(tmp_path / "walk.csv"), "--time", "day")
    assert "Last label" in done.stdout and "repeating the last known label" in done.stderr


@pytest.mark.parametrize("arguments", [[IRIS], [PENGUINS, "--label", "species"], [PENGUINS, "--label", "sex"]])
def test_a_file_that_is_merely_sorted_is_no_series(arguments):
    assert "time-order" not in note_codes(result("cv", *arguments))


def test_the_interval_resamples_periods_and_so_is_wide_for_a_series(tmp_path):
    command = "cv", walk(tmp_path / "walk.csv"), "--time", "day", "--interval"
    assert np.ptp(result(*command)["interval"]) > 0.25 and " periods" in run(*command).stdout


def test_a_holdout_and_split_take_the_latest_rows(tmp_path):
    path = walk(tmp_path / "walk.csv", mixed=True)
    run("split", path, "--time", "day", "--gap", 10, "--train", tmp_path / "train", "--test", tmp_path / "test")
    train, test = ([row["day"] for row in records((tmp_path / name).read_text())] for name in ("train", "test"))
    assert (len(train), len(test)) == (440, 150) and max(train) < min(test)
    [fold] = result("cv", path, "--time", "day", "--gap", 10, "--holdout", 0.25)["folds"]
    assert (fold["train_rows"], fold["test_rows"]) == (440, 150)


def test_the_printed_commands_and_the_journal_know_the_time(tmp_path):
    command = (
        "grid",
        walk(tmp_path / "walk.csv"),
        "--time",
        "day",
        "--log2c",
        1,
        "--log2g",
        1,
        "--resume",
        tmp_path / "j",
    )
    commands = result(*command, "--gap", 5)["commands"]
    assert "--time day --gap 5" in commands["cv"] and "--drop day" in commands["train"]
    assert "gap (was 5, now 6)" in refusal(*command, "--gap", 6, status=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--gap 3", "--gap applies only to --time"),
        ("--time rows --loo", "--time cannot be combined with --loo"),
        ("--time rows --repeats 2", "same splits"),
        ("--time rows --permutations 9", "destroys the order"),
        ("--time rows --gap 30", "leaves nothing"),
        ("--time rows -k 200", "cannot fill"),
        ("--time day", "--time rows"),
    ],
)
def test_what_cannot_respect_the_order_is_refused(rows, options, words):
    assert words in refusal("cv", rows, *options.split())


def test_many_rows_of_one_time_leave_even_blocks_and_baselines_that_ignore_their_order(tmp_path):
    times, (x, y) = np.concatenate([np.zeros(200, int), 1 + np.arange(100) // 4]), blobs((150, 150))
    found = []
    for order in (np.arange(300), np.random.default_rng(0).permutation(300)):
        path = write(tmp_path / "t.csv", "t,x,label\n" + "".join(f"{times[n]},{x[n, 0]},{y[n]}\n" for n in order))
        found.append(result("cv", path, "--time", "t", "--metric", "balanced-accuracy"))
    assert [fold["test_rows"] for fold in found[0]["folds"]] == [20] * 5 and found[0]["baseline"] == 0.5
    assert found[0]["last_label_baseline"] == found[1]["last_label_baseline"]


def days(path, numbers):
    """Two rows a day, in the given order of days. The label changes every 15 days."""
    start = datetime.date(2024, 1, 1)
    lines = (
        f"{start + datetime.timedelta(int(day))},{np.sin(day * 7 + twin):.3f},{'ab'[day // 15 % 2]}\n"
        for day in numbers
        for twin in (0, 1)
    )
    return write(path, "day,x,label\n" + "".join(lines))


def test_a_column_of_dates_shows_a_series_in_a_shuffled_file(tmp_path):
    [note] = (
        note
        for note in result("cv", days(tmp_path / "t.csv", np.random.default_rng(0).permutation(120)))["notes"]
        if note["code"] == "time-order"
    )
    assert "--time day" in note["message"]


def test_test_rows_go_by_their_times_and_must_follow_the_training_rows(tmp_path):
    command = "grid", days(tmp_path / "t.csv", range(90)), "--time", "day", "-c", 1, "--log2g", 0, "--interval"
    later = np.arange(90, 200)
    ordered, mixed = (
        result(*command, "--test", days(tmp_path / "test.csv", numbers))
        for numbers in (later, np.random.default_rng(0).permutation(later))
    )
    assert ordered["test"] == mixed["test"] and "time-order" not in note_codes(ordered)
    assert "time-order" in note_codes(result(*command, "--test", days(tmp_path / "test.csv", range(80, 200))))


def test_the_interval_of_test_rows_counts_their_groups(tmp_path):
    """Ten copies of each subject's row say no more than one."""

    def subjects(name, seed, copies):
        x, y = blobs((20, 20), apart=0.7, seed=seed)
        lines = [f"{name}{n},{x[n, 0]},{x[n, 1]},{y[n]}\n" for n in range(40) for _ in range(copies)]
        return write(tmp_path / f"{name}.csv", "who,a,b,label\n" + "".join(lines))

    command = "grid", subjects("train", 0, 2), "--groups", "who", "-c", 1, "--log2g", 0, "--interval", "--test"
    once, tenfold = (np.ptp(result(*command, subjects("test", 1, copies))["test"]["interval"]) for copies in (1, 10))
    assert tenfold == pytest.approx(once, rel=0.25)
