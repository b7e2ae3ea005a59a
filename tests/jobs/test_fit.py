"""`fit` takes a file to a model, a score to quote and a report."""

import hashlib
import re
import shlex
from datetime import date, timedelta
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.samples import blobs, write, write_rows
from tests.support import DATA, IRIS, PENGUINS, note_codes, records, refusal, result, run
from tests.tables import csv_of

AWKWARD = "<script>alert(1)</script>", "a&b $x$"


def table(path, x, y, names=None, **others):
    columns = dict(zip(names or [f"x{n}" for n in range(x.shape[1])], x.round(3).T.tolist(), strict=True))
    return write(path, csv_of(**others, **columns, label=np.asarray(y).tolist()))


def needles(path, rows, seed):
    """The label is the sign of the product of two columns with awkward names. Four more are noise."""
    x = np.random.default_rng(seed).normal(size=(rows, 6))
    return table(path, x, np.where(x[:, 0] * x[:, 1] > 0, "<b>yes</b>", "no"), [*AWKWARD, *"cdef"])


def fitted(path, *options):
    return result("fit", path, "-o", path.with_name("model"), *options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    needles(folder / "train.csv", 150, 1), needles(folder / "test.csv", 400, 2)
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return result("fit", "train.csv", "--seed", 3, "--report", "report.html", cwd=folder)


def test_the_interval_holds_the_models_score_on_new_rows(folder, found):
    on_new_rows = result("predict", folder / "train.csv.model", folder / "test.csv")["score"]
    assert found["baseline"] + 0.2 < found["interval"][0] < on_new_rows < found["interval"][1]


def test_it_names_the_columns_that_matter_and_beats_a_linear_model(found):
    losses = [entry["loss"] for entry in found["importance"]]
    assert {entry["column"] for entry in found["importance"][:2]} == set(AWKWARD) and losses == sorted(losses)[::-1]
    assert {rival["name"]: rival["score"] for rival in found["rivals"]}["logistic-regression"] < 0.65


def test_the_printed_commands_train_the_same_model_and_apply_it(folder, found):
    train = shlex.split(found["commands"]["train"])[1:]
    run(*train[: train.index("-o")], "-o", "second", cwd=folder)
    predict = shlex.split(found["commands"]["predict"].replace("NEW", "test"))[1:]
    first = run(*predict, "-b", 1, cwd=folder).stdout
    assert first == run(predict[0], "second", *predict[2:], "-b", 1, cwd=folder).stdout
    assert len(records(first)) == 400


def test_the_model_remembers_its_run(folder, found):
    origin = result("inspect", folder / "train.csv.model")["origin"]
    assert origin["data_sha256"] == hashlib.sha256((folder / "train.csv").read_bytes()).hexdigest()
    assert (origin["command"], origin["seed"]) == ("svmcv fit train.csv --seed 3", 3)
    assert (origin["score"], origin["versions"]) == (found["score"], found["versions"])


def test_the_same_command_writes_the_same_bytes_on_any_cores_and_answers_on_one_screen(folder, found):
    shown = run("fit", "train.csv", "--seed", 3, "-j", 1, "-o", "again", cwd=folder).stdout.splitlines()
    assert (folder / "again").read_bytes() == (folder / "train.csv.model").read_bytes()
    assert 8 < len(shown) <= 24 and max(map(len, shown)) <= 80


def test_the_report_is_one_file_in_which_names_stay_text(folder, found):
    tags, links, texts = [], [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            links.extend(value for name, value in attributes if re.search("src|href", name))

        def handle_data(self, text):
            texts.append(text)

    Reader().feed((folder / "report.html").read_text())
    assert {"img", "svg"} & set(tags) and not {"script", "b"} & set(tags)
    assert all(link.startswith(("data:", "#")) for link in links)
    assert all(text in "".join(texts) for text in (*AWKWARD, "<b>yes</b>", f"{found['score']:.2%}"))


def test_a_test_file_alone_gives_the_score(folder, rough_interval):
    found = result("fit", "train.csv", "--test", "test.csv", "-o", "tested", cwd=folder)
    assert found["score"] == found["test"]["score"] == result("predict", "tested", "test.csv", cwd=folder)["score"]


def test_a_score_on_the_training_rows_is_not_remembered(folder, rough_interval):
    assert "test-overlap" in note_codes(result("fit", "train.csv", "--test", "train.csv", "-o", "own", cwd=folder))
    assert result("inspect", folder / "own")["origin"]["score"] is None


def test_a_regression_is_scored_and_predicted_in_the_targets_units(tmp_path, no_workers, rough_interval):
    random = np.random.default_rng(0)
    x = random.normal(size=(120, 2))
    y = (5e6 + 1e5 * np.sin(2 * x[:, 0]) + random.normal(0, 1e4, 120)).round()
    found = fitted(table(tmp_path / "data.csv", x, y))
    assert [rival["name"] for rival in found["rivals"]] == ["ridge-regression", "gradient-boosting"]
    assert found["metric"] == "rmse" and 0.8e4 < found["score"] < 2.5e4 < found["baseline"]
    assert result("predict", tmp_path / "model", tmp_path / "data.csv")["predictions"] == pytest.approx(y, abs=6e4)


def test_a_rare_class_is_ranked_and_found(tmp_path, no_workers, no_rivals):
    found = fitted(table(tmp_path / "data.csv", *blobs((170, 20), ("well", "ill"))))
    x, y = blobs((850, 100), ("well", "ill"), seed=1)
    new = result("predict", tmp_path / "model", table(tmp_path / "new.csv", x, y), "--decision-values")
    area = roc_auc_score(y == "ill", np.ravel(new["decisions"]))
    assert (found["metric"], found["positive"]) == ("auc", "ill")
    assert found["interval"][0] < max(area, 1 - area) < found["interval"][1]
    assert np.mean(np.array(new["predictions"])[y == "ill"] == "ill") > 0.5


def test_a_series_is_split_by_time(tmp_path, no_workers, no_rivals, rough_interval):
    """Random folds would find a row's neighbours, which share its label."""
    walks = np.random.default_rng(0).normal(size=(180, 4)).cumsum(axis=0)
    days = [str(date(2020, 1, 1) + timedelta(day)) for day in range(180)]
    path = table(tmp_path / "data.csv", walks[:, 1:], walks[:, 0].round(3), day=days)
    by_time, plain = fitted(path), fitted(path, "--plain-splits")
    assert by_time["settings"]["splits"]["time"] == "day" and by_time["score"] > 1.5 * plain["score"]
    assert result("inspect", tmp_path / "model")["origin"]["score"] is None  # that of the plain splits is flattered


def test_a_drifting_series_gets_a_linear_kernel(tmp_path, no_workers, no_rivals, rough_interval):
    found = result("fit", DATA / "demand.csv", "--label", "demand", "-o", tmp_path / "model")
    assert found["settings"]["kernel"] == "linear" and found["score"] < 0.85 * found["last_label_baseline"]


@pytest.mark.parametrize("has_ids", [True, False], ids=["a repeated id", "copies"])
def test_rows_of_one_subject_stay_together(tmp_path, no_workers, no_rivals, rough_interval, has_ids):
    random = np.random.default_rng(0)
    subjects = random.permutation(np.arange(60).repeat(2))
    x = random.normal(size=(60, 4))[subjects] + has_ids * random.normal(0, 0.05, (120, 4))
    ids = {"patient_id": [f"P{subject}" for subject in subjects]} if has_ids else {}
    found = fitted(table(tmp_path / "data.csv", x, np.array(["a", "b"])[subjects % 2], **ids))
    assert found["settings"]["splits"]["groups"] == ("patient_id" if has_ids else "copies") and found["score"] < 0.75


def test_texts_get_a_linear_kernel(tmp_path, rough_interval):
    random = np.random.default_rng(0)
    words = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "lmnrst"]
    moods = ["glad", "sad"] * 40
    reviews = [" ".join([*random.choice(words, 7), mood, mood]) for mood in moods]
    found = fitted(write(tmp_path / "data.csv", csv_of(review=reviews, label=moods)))
    assert found["settings"]["kernel"] == "linear" and found["score"] > 0.95


def test_plentiful_rows_are_searched_on_a_sample_and_scored_on_one_hold_out(tmp_path, no_rivals, rough_interval):
    found = fitted(write_rows(tmp_path / "data", *blobs((5000, 5000), apart=3)))
    assert [fold["test_rows"] for fold in found["folds"]] == [2000] and found["sample"] == 3000
    assert found["score"] > 0.98 and found["engine"] == "screened"


def test_every_model_remembers_the_hash_of_piped_data(tmp_path):
    run("train", "-", "-c", 2, "-o", tmp_path / "model", input=IRIS.read_bytes())
    origin = result("inspect", tmp_path / "model")["origin"]
    assert origin["data_sha256"] == hashlib.sha256(IRIS.read_bytes()).hexdigest()
    assert (origin["command"], origin["score"]) == ("svmcv train - -c 2", None)


def test_predict_keeps_columns_as_they_were_written(tmp_path):
    run("train", PENGUINS, "--label", "sex", "-o", tmp_path / "model")
    columns = "island", "bill_length_mm", "year"
    kept = records(run("predict", tmp_path / "model", PENGUINS, "-f", "csv", "--keep", ",".join(columns)).stdout)
    assert [[row[name] for name in columns] for row in kept] == [
        [row[name] for name in columns] for row in records(PENGUINS.read_text())
    ]
    assert "islnd" in refusal("predict", tmp_path / "model", PENGUINS, "-f", "csv", "--keep", "islnd", status=None)
