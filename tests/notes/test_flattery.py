"""Notes on what makes a score look better than it is."""

import numpy as np
import pytest

from tests.samples import blobs, noise_file, write, write_rows
from tests.support import CANCER, DIABETES, IRIS, PENGUINS, WINE, note_codes, result, run

RANDOM = np.random.default_rng(0)
LEFT = RANDOM.random(3000) < 0.04
SIZE = RANDOM.normal(size=3000)


def table(path, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return write(path, "".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("column", "label"),
    [
        (np.where(LEFT, RANDOM.choice(list("abcdefghijkl"), 3000), ""), LEFT * 1),
        (np.where(LEFT, SIZE.round(3), "").astype(str), LEFT * 1),
        (np.where(LEFT, 0.1, 3) * RANDOM.uniform(1, 2, 3000), LEFT * 1),
        (np.exp(SIZE).round(4), SIZE.round(3)),
        (1.2 * np.exp(2 * SIZE), np.exp(2 * SIZE)),
        (np.arange(3000) % 30 + RANDOM.random(3000), [f"class{n % 30}" for n in range(3000)]),
        (SIZE.argsort() < 9, 1 * (SIZE.argsort() < 9)),
    ],
    ids=[
        "a reason",
        "a refund",
        "a weight",
        "the target in other units",
        "a long tail",
        "many classes",
        "few positives",
    ],
)
def test_a_column_that_gives_the_label_away_is_named(tmp_path, column, label):
    path = table(tmp_path / "rows.csv", noise=RANDOM.random(3000).round(3), culprit=column, label=label)
    [message] = [note["message"] for note in result("cv", path, "--holdout", 0.9)["notes"] if note["code"] == "leak"]
    assert "--drop culprit" in message and "noise" not in message


@pytest.mark.parametrize("arguments", [[IRIS], [CANCER], [WINE], [DIABETES, "-s", 3], [PENGUINS, "--label", "species"]])
def test_a_good_feature_is_no_leak(arguments):
    assert "leak" not in note_codes(result("cv", *arguments))


def test_among_thousands_of_features_none_is_a_leak_by_luck(tmp_path):
    assert "leak" not in note_codes(result("cv", noise_file(tmp_path, (6, 6), 0, features=4000)))


def test_oversampled_noise_has_no_score_without_copies(tmp_path):
    x, y = blobs((100, 10), apart=0)
    rows = np.concatenate([np.flatnonzero(y == 1), np.repeat(np.flatnonzero(y == -1), 10)])
    command = "cv", write_rows(tmp_path / "rows", x[rows], y[rows]), "-c", 100, "-g", 9
    found = result(*command)
    assert found["score"] > 0.9 and found["copies"]["score_without"] is None and "copies" in note_codes(found)
    assert "cannot stand for all" in run(*command).stdout


@pytest.mark.parametrize("options", [[], ["--scale"], ["-s", 3]])
def test_predict_knows_its_training_rows_and_a_wild_one(tmp_path, options):
    model, (x, y) = tmp_path / "model", blobs((150, 150), apart=2)
    train, fresh = write_rows(tmp_path / "train", x[:200], y[:200]), write_rows(tmp_path / "fresh", x[200:], y[200:])
    run("train", train, "-o", model, *options)
    assert note_codes(result("predict", model, train)) == ["test-overlap"]
    assert note_codes(result("predict", model, fresh)) == []
    assert note_codes(result("predict", model, "-", input=fresh.read_text() * 3 + train.read_text())) == [
        "test-overlap"
    ]
    [note] = result("predict", model, "-", input=fresh.read_text() + "1 1:0.2 2:-300 3:1\n")["notes"]
    assert note["code"] == "out-of-range" and "line 101, feature 2" in note["message"]
