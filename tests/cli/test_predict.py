"""`predict` gives LIBSVM's predictions from any LIBSVM model."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tests.cli.libsvm_programs import binding_predict, binding_train, numbers, program, svm_predict
from tests.dataset.samples import kernel_text, random_rows, shifted, text_of, unlabelled, write
from tests.support import CANCER, DIABETES, IRIS, SVMCV, needs_libsvm_tools, note_codes, result, run

TEXT = IRIS.read_text()
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("iris") / "model"
    run("train", IRIS, "-o", path)
    return path


@pytest.fixture(scope="module")
def expected(model):
    return binding_predict(IRIS, model)[0]


@needs_libsvm_tools
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CANCER, "-t 0"),
        (IRIS, "-b 1"),
        (IRIS, "-s 1 -t 1 -d 2 -r 1"),
        (IRIS, "-s 2"),
        (DIABETES, "-s 3 -t 3 -c 50"),
        (DIABETES, "-s 4 -c 100"),
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_svm_trains_model_gives_svm_predicts_output(tmp_path, data, options):
    model, asked = tmp_path / "model", ("-b", int("-b" in options))
    program("svm-train", *options.split(), data, model)
    (text, score), done = svm_predict(data, model, *asked), run("predict", model, data, *asked)
    assert done.stderr.startswith(score)
    if data == DIABETES:
        assert numbers(done.stdout) == pytest.approx(numbers(text), rel=1e-12)
    else:
        assert done.stdout == text


@needs_libsvm_tools
def test_a_precomputed_model_takes_kernel_rows_with_any_serial_number(tmp_path):
    rows, model = random_rows(30, 5, 5), tmp_path / "model"
    program("svm-train", "-t", 4, write(tmp_path / "kernel", kernel_text(rows, rows)), model)
    text = kernel_text(random_rows(50, 5, 5, seed=1), rows)
    found = run("predict", model, "-", input=text.replace(" 0:1 ", " 0:? ")).stdout
    assert found == svm_predict(write(tmp_path / "test", text), model)[0]


@needs_libsvm_tools
def test_a_model_of_one_class_always_predicts_it(tmp_path):
    program("svm-train", write(tmp_path / "data", "7 1:1\n7 4:2\n"), tmp_path / "model")
    assert run("predict", tmp_path / "model", IRIS).stdout == "7\n" * 150


@pytest.mark.parametrize(("data", "options"), [(IRIS, ""), (CANCER, "-s 2")], ids=["classes", "one-class"])
def test_decision_values_and_probabilities_are_the_bindings(tmp_path, data, options):
    model = binding_train(data, f"{options} -b 1", tmp_path / "model")
    found = result("predict", model, data, "-b", 1, "--decision-values")
    assert (found["predictions"], found["probabilities"]) == binding_predict(data, model, "-b 1")
    assert found["decisions"] == binding_predict(data, model)[1]


def test_csv_names_each_pair_of_classes(model, expected):
    header, *lines = run("predict", model, IRIS, "--decision-values", "-f", "csv").stdout.splitlines()
    assert header == "prediction,decision_1_vs_2,decision_1_vs_3,decision_2_vs_3"
    table = np.loadtxt(lines, delimiter=",")
    assert (table[:, 0].tolist(), table[:, 1:].tolist()) == (expected, binding_predict(IRIS, model)[1])


@pytest.mark.parametrize(
    ("features", "filled", "options"),
    [(100, 100, "-t 2"), (100, 100, "-t 3 -s 3"), (60, 30, "-t 1 -r 1"), (50_000, 40, "-g 0.1"), (50_000, 40, "-t 0")],
)
def test_inputs_large_enough_for_matrix_products_give_the_same_answers(tmp_path, features, filled, options):
    rows = random_rows(1500, features, filled, classes=3)
    model = binding_train(write(tmp_path / "train", text_of(rows[:600])), options, tmp_path / "model")
    test = write(tmp_path / "test", text_of([*rows[600:], (1, []), (2, [(1, 0.5), (features + 9, 1.5)])]))
    found, (predictions, decisions) = result("predict", model, test, "--decision-values"), binding_predict(test, model)
    np.testing.assert_allclose(found["predictions"], predictions, atol=1e-10)
    np.testing.assert_allclose(found["decisions"], decisions, atol=1e-10)


def test_probabilities_from_matrix_products_are_libsvms(tmp_path):
    rows = random_rows(1500, 100, 100, classes=4)
    model = binding_train(write(tmp_path / "train", text_of(rows[:400])), "-b 1", tmp_path / "model")
    test = write(tmp_path / "test", text_of(rows[400:]))
    found, (predictions, probabilities) = result("predict", model, test, "-b", 1), binding_predict(test, model, "-b 1")
    assert found["predictions"] == predictions
    np.testing.assert_allclose(found["probabilities"], probabilities, atol=1e-10)


def test_rows_without_labels_get_predictions_and_no_score(model, expected):
    done = run("predict", model, "-", "-f", "json", input=unlabelled(TEXT))
    found = json.loads(done.stdout)
    assert (found["predictions"], found["score"], done.stderr) == (expected, None, "")


def test_a_test_file_may_hold_one_class(model, expected):
    found = result("predict", model, "-", input="".join(TEXT.splitlines(keepends=True)[100:]))
    assert (found["predictions"], found["score"]) == (expected[100:], expected[100:].count(3) / 50)


def test_unseen_features_and_labels_are_noted(tmp_path, model):
    test = write(tmp_path / "test", TEXT.replace("\n", " 9:2\n") + "8 1:1\n")
    found = result("predict", model, test, "--decision-values")
    assert (found["predictions"], found["decisions"]) == binding_predict(test, model)
    assert note_codes(found) == ["unseen-features", "unseen-labels"]


@pytest.mark.parametrize("title", ["Iris flowers", "150"])
def test_a_title_or_count_line_gets_no_prediction(model, expected, title):
    found = result("predict", model, "-", input=f"{title}\n{TEXT}")
    assert (found["predictions"], note_codes(found)) == (expected, ["skipped-lines"])


def test_another_index_base_is_refused_unless_trusted(tmp_path, model):
    zero_based = write(tmp_path / "zero", shifted(TEXT, -1))
    run("train", zero_based, "-o", tmp_path / "model")
    for pair in ((model, zero_based), (tmp_path / "model", IRIS)):
        done = run("predict", *pair, status=1)
        assert "zero-based" in done.stderr and not done.stdout
    trusted = run("predict", model, zero_based, "--trust-indices").stdout
    assert numbers(trusted) == binding_predict(zero_based, model)[0]


def test_mistakes_are_errors_that_print_no_prediction(tmp_path, model):
    for arguments, status, words in (
        ((write(tmp_path / "cut", model.read_text()[:900]), IRIS), 1, "cut: the model is damaged or truncated"),
        ((IRIS, model), 1, "The model comes first"),
        ((model, write(tmp_path / "empty", "")), 1, "empty: the file is empty"),
        ((model, IRIS, "-b", 1), 2, "trained with -b 1"),
        (("-", "-"), 2, "both be standard input"),
    ):
        done = run("predict", *arguments, status=status, input="")
        assert words in done.stderr and not done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory, in KB")
def test_memory_does_not_grow_with_the_rows(tmp_path):
    model = binding_train(write(tmp_path / "train", "1 1:1\n2 2:1\n"), "-t 0", tmp_path / "model")

    def peak(rows):
        data = write(tmp_path / "data", f"1{''.join(f' {i}:1' for i in range(1, 21))}\n" * rows)
        command = [sys.executable, "-c", PEAK_MEMORY, SVMCV, "predict", model, data, "-j", "1", "-f", "json"]
        return int(subprocess.run([*command, "--decision-values"], capture_output=True, check=True, timeout=120).stdout)

    # The additional rows would take 50 MB.
    assert peak(200_000) - peak(20_000) < 8_000
