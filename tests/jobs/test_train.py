"""`train` and `grid --refit` write the model that svm-train would, in a file that svm-predict loads."""

import pytest

from tests.libsvm_programs import numbers, program, svm_predict
from tests.samples import blobs, kernel_text, plain_rows, random_rows, shifted, text_of, unlabelled, write, write_rows
from tests.support import CANCER, DIABETES, IRIS, WINE, needs_libsvm_tools, note_codes, result, run, without_origin

GRID = ("--log2c", "1,3,2", "--log2g", "-3,-1,2", "-k", 3)


@pytest.fixture
def wine(tmp_path):
    lines = WINE.read_text().splitlines(keepends=True)
    return write(tmp_path / "train", "".join(lines[::2])), write(tmp_path / "test", "".join(lines[1::2]))


def assert_predicts_like_svm_trains(folder, data, options):
    # svm-train 3.24 and 3.37 stop at slightly different points, unless the tolerance is tight.
    options = [*options.split(), "-e", "1e-7"]
    run("train", data, *options, "-o", folder / "ours")
    program("svm-train", *options, data, folder / "theirs")
    asked = ("-b", int("-b" in options))
    ours, theirs = (numbers(svm_predict(data, folder / name, *asked)[0]) for name in ("ours", "theirs"))
    assert ours == pytest.approx(theirs, rel=1e-4, abs=1e-4)


@needs_libsvm_tools
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CANCER, ""),
        (IRIS, "-t 0 -c 4 -w2 0.1 -h 0"),
        (IRIS, "-b 1"),
        (IRIS, "-s 1 -t 1 -d 2 -r 1 -n 0.3"),
        (DIABETES, "-s 3 -t 3 -c 50 -p 5 -g 0.05 -r -0.5"),
        (DIABETES, "-s 4 -c 100 -b 1"),
        (DIABETES, "-s 3 -p 1000"),
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_svm_predict_gives_the_same_from_either_model(tmp_path, data, options):
    assert_predicts_like_svm_trains(tmp_path, data, options)


@needs_libsvm_tools
def test_a_one_class_model_finds_the_same_outliers(tmp_path):
    # Other rows than the training rows, of which some lie exactly on the border.
    data, test = (write(tmp_path / str(seed), text_of(random_rows(100, 4, 4, seed))) for seed in (1, 2))
    run("train", data, "-s", 2, "-o", tmp_path / "ours")
    program("svm-train", "-s", 2, data, tmp_path / "theirs")
    assert svm_predict(test, tmp_path / "ours") == svm_predict(test, tmp_path / "theirs")


@needs_libsvm_tools
def test_a_precomputed_kernel_gives_a_model_of_serial_numbers(tmp_path):
    rows = random_rows(40, 5, 5, classes=3)
    assert_predicts_like_svm_trains(tmp_path, write(tmp_path / "kernel", kernel_text(rows, rows)), "-t 4")


@needs_libsvm_tools
def test_a_model_from_a_large_kernel_matrix_names_the_real_kernel_and_vectors(tmp_path):
    data = write(tmp_path / "data", text_of(random_rows(600, 200, 100)))
    assert_predicts_like_svm_trains(tmp_path, data, "-c 0.5")
    assert "kernel_type rbf\n" in (tmp_path / "ours").read_text()


@needs_libsvm_tools
def test_the_scaling_travels_in_the_model(tmp_path, wine):
    (train, test), model = wine, tmp_path / "model"
    run("train", train, "--scale", "-b", 1, "-o", model)
    ours = run("predict", model, test, "-b", 1).stdout
    run("inspect", model, "--libsvm", tmp_path / "bare")
    assert (
        svm_predict(write(tmp_path / "a", run("scale", test, "-r", model).stdout), tmp_path / "bare", "-b", 1)[0]
        == ours
    )

    scaled = write(tmp_path / "b", program("svm-scale", "-s", tmp_path / "ranges", train))
    program("svm-train", "-b", 1, scaled, tmp_path / "theirs")
    write(scaled, program("svm-scale", "-r", tmp_path / "ranges", test))
    assert numbers(ours) == pytest.approx(numbers(svm_predict(scaled, tmp_path / "theirs", "-b", 1)[0]), abs=2e-3)


def test_a_model_passes_through_pipes(tmp_path):
    model = run("train", "-", "-o", "-", input=IRIS.read_text(), cwd=tmp_path).stdout
    assert result("predict", "-", IRIS, input=model)["score"] == 146 / 150
    assert not list(tmp_path.iterdir())


def test_index_zero_counts_in_the_default_gamma():
    assert "\ngamma 0.25\n" in run("train", "-", "-o", "-", input=shifted(IRIS.read_text(), -1)).stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 1:1\n1.5 1:2\n", ["line 2: '1.5'", "epsilon-svr"]),
        ("1 1:1\n3000000000 1:2\n", ["line 2: '3000000000'", "32 bits"]),
        ("1 1:1\n1 1:2\n", ["only one class", "one-class"]),
        ("1 0:1 1:4 2:1\n2 0:2 1:1 2:9\n", ["line 1: '0:1'", "-t 4"]),
        ("1\n2\n", ["no row has a feature"]),
    ],
)
def test_unsuitable_data_is_refused_and_no_model_is_written(tmp_path, text, words):
    done = run("train", write(tmp_path / "data.txt", text), "-o", tmp_path / "model", status=1)
    assert all(word in done.stderr for word in ["data.txt", *words]), done.stderr
    assert not (tmp_path / "model").exists()


def test_grid_refits_the_winner_and_scores_it_on_the_test_rows(tmp_path, wine):
    (train, test), refit = wine, tmp_path / "refit"
    found = result("grid", train, *GRID, "--scale", "--refit", refit, "--test", test)
    winner = ("-c", 2 ** found["best"]["log2c"], "-g", 2 ** found["best"]["log2g"])
    assert without_origin(refit.read_text()) == without_origin(
        run("train", train, "--scale", *winner, "-o", "-").stdout
    )
    pairs = zip(numbers(run("predict", refit, test).stdout), plain_rows(test.read_text()), strict=True)
    assert found["test"]["score"] == sum(prediction == label for prediction, (label, _) in pairs) / 89 > 0.9
    assert "optimistic" not in note_codes(found)
    assert found["cells"] == result("grid", train, *GRID, "--scale")["cells"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("1 1:nan\n", "line 1"), (unlabelled(IRIS.read_text()), "labels"), (shifted(IRIS.read_text(), -1), "zero-based")],
    ids=["faulty", "unlabelled", "zero-based"],
)
def test_bad_test_rows_are_refused_before_the_search(tmp_path, text, words):
    done = run("grid", IRIS, *GRID, "--test", "-", "--resume", tmp_path / "journal", input=text, status=1)
    assert words in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_count_line_in_the_test_file_is_no_row():
    assert result("grid", IRIS, *GRID, "--test", "-", input=f"150\n{IRIS.read_text()}")["test"]["rows"] == 150


def test_one_class_probabilities_that_libsvm_cannot_estimate_are_not_passed_over(tmp_path):
    rows = text_of(random_rows(6, 4, 4))
    assert "probabilit" in run("train", "-", "-s", 2, "-b", 1, "-o", tmp_path / "model", input=rows, status=None).stderr


@pytest.mark.parametrize("labels", [(1, -1), (3, 1, 2)])
def test_stored_probabilities_are_libsvms_and_change_no_prediction(tmp_path, labels):
    path = write_rows(tmp_path / "rows", *blobs((150, 60, 90)[: len(labels)], labels, apart=0.4))
    found = {}
    for option in ("--store-probabilities", "-b1"):
        run("train", path, option, "-o", tmp_path / "model")
        found[option] = [result("predict", tmp_path / "model", path, "-b", each) for each in (0, 1)]
    (by_votes, by_probabilities), (plain, shown) = found["-b1"], found["--store-probabilities"]
    assert shown["probabilities"] == by_probabilities["probabilities"]
    assert shown["predictions"] == plain["predictions"] == by_votes["predictions"] != by_probabilities["predictions"]
