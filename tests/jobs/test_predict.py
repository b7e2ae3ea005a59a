"""`predict` gives LIBSVM's predictions from any LIBSVM model."""

import json
import subprocess

import numpy as np
import pytest

from tests.libsvm_programs import binding_predict, binding_train, numbers, program, svm_predict
from tests.samples import kernel_text, random_rows, shifted, text_of, unlabelled, write, write_rows
from tests.support import (
    CANCER,
    DIABETES,
    IRIS,
    needs_libsvm_tools,
    needs_linux,
    note_codes,
    peak_kilobytes,
    result,
    run,
)

TEXT = IRIS.read_text()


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
    assert (found["predictions"], note_codes(found)) == (expected, ["skipped-lines", "test-overlap"])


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
        ((IRIS, model), 1, "the model comes first"),
        ((model, write(tmp_path / "empty", "")), 1, "empty: the file is empty"),
        ((model, IRIS, "-b", 1), 2, "trained with -b 1"),
        (("-", "-"), 2, "both be standard input"),
    ):
        done = run("predict", *arguments, status=status, input="")
        assert words in done.stderr and not done.stdout


@needs_linux
def test_memory_does_not_grow_with_the_rows(tmp_path):
    model = binding_train(write(tmp_path / "train", "1 1:1\n2 2:1\n"), "-t 0", tmp_path / "model")

    def peak(rows):
        data = write(tmp_path / "data", f"1{''.join(f' {i}:1' for i in range(1, 21))}\n" * rows)
        return peak_kilobytes("predict", model, data, "-j", 1, "-f", "json", "--decision-values")

    # The additional rows would take 50 MB.
    assert peak(200_000) - peak(20_000) < 8_000


@pytest.mark.parametrize("label", ["?", "NA", "nan", "case-{}", "10{}", "900000000{}", "{}f"])
def test_a_placeholder_or_an_id_may_stand_in_the_labels_place(model, expected, label):
    rows = "".join(f"{label.format(n)} {line}" for n, line in enumerate(unlabelled(TEXT).splitlines(keepends=True)))
    found = result("predict", model, "-", input=rows)
    assert (found["predictions"], found["score"]) == (expected, None)


def test_a_few_unknown_labels_leave_no_score_and_say_why(model, expected):
    found = result("predict", model, "-", input="?" + TEXT[1:])
    assert (found["predictions"], found["score"], note_codes(found)) == (expected, None, ["unscored"])


@pytest.mark.parametrize(("rows", "count"), [("?\n? 1:1\n?\n", 3), ("a 1:1\nb\n", 2)])
def test_a_row_of_zeros_keeps_its_prediction_beside_a_placeholder(model, rows, count):
    assert len(run("predict", model, "-", input=rows).stdout.split()) == count


@pytest.mark.parametrize("rows", [f"{TEXT}Total\n", f"Exported 12:30\n{TEXT}", "a\nb 1:1\nc 1:1\n"])
def test_a_stray_line_does_not_become_a_row_with_an_id(model, rows):
    assert not run("predict", model, "-", input=rows, status=1).stdout


@pytest.mark.parametrize("first", [29_000, 30_000, 45_000])
def test_predict_and_check_agree_on_a_lone_number_on_top(tmp_path, first):
    data = write(tmp_path / "data", f"{first}\n" + "0.5 1:1 2:0.123456789\n" * 30_000)
    model = binding_train(DIABETES, "-s 3 -p 100", tmp_path / "model")
    rows = 30_000 if first == 30_000 else 30_001
    assert len(run("predict", model, data).stdout.split()) == result("check", data)["data"]["rows"] == rows


def one_hot(count, seed):
    """Eight columns with five values each, of which the third is by far the commonest."""
    values = np.random.default_rng(seed).choice(5, (count, 8), p=[0.01, 0.04, 0.8, 0.05, 0.1])
    return text_of((1 + int(row[0] == 2), [(2 + 5 * i + v, 1) for i, v in enumerate(row)]) for row in values.tolist())


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_shift_that_reaches_neither_end_of_the_numbering_is_refused(tmp_path, shift):
    model = binding_train(write(tmp_path / "train", one_hot(300, 0) + "1 1:1 60:1\n"), "", tmp_path / "model")
    assert result("predict", model, "-", input=one_hot(50, 1))["score"] > 0.9
    assert "zero-based" in run("predict", model, "-", input=shifted(one_hot(50, 1), shift), status=1).stderr


def test_index_zero_is_refused_even_if_the_highest_index_matches(model):
    assert "zero-based" in run("predict", model, "-", input="1 0:1 4:1\n", status=1).stderr


@pytest.mark.parametrize("rows", ["1:5 3:1\n2:5 4:1\n", "+1:0.5 1:1\n", "-1:2 3:1\n", "2.5:1 3:1\n"])
def test_a_weighted_label_is_not_read_as_a_feature(tmp_path, rows):
    model = binding_train(write(tmp_path / "train", "1 3:1\n1 3:0.9\n2 4:1\n2 4:0.9\n"), "-c 10", tmp_path / "model")
    assert "label:weight" in run("predict", model, "-", input=rows, status=1).stderr


def test_one_class_probabilities_have_svm_predicts_header(tmp_path):
    model = binding_train(CANCER, "-s 2 -b 1", tmp_path / "model")
    assert run("predict", model, CANCER, "-b", 1).stdout.startswith("label normal outlier\n")


@needs_libsvm_tools
@pytest.mark.parametrize("options", ["-c 8", "-c 0.01", "-t 0", "-t 1 -r 1"])
def test_among_many_classes_the_predictions_are_svm_predicts(tmp_path, options):
    random = np.random.default_rng(0)
    labels = random.permutation(np.repeat(np.arange(40), random.integers(1, 12, 40)))
    rows = write_rows(
        tmp_path / "rows", random.normal(size=(40, 9))[labels] + random.normal(size=(len(labels), 9)), labels
    )
    new = write_rows(tmp_path / "new", random.normal(size=(2000, 9)), np.zeros(2000, int))
    subprocess.run(["svm-train", "-q", *options.split(), rows, tmp_path / "model"], check=True)
    subprocess.run(["svm-predict", "-q", new, tmp_path / "model", tmp_path / "out"], check=True)
    assert run("predict", tmp_path / "model", new).stdout == (tmp_path / "out").read_text()


@pytest.mark.parametrize("scaling", [("--scale",), ("--scale-range", "0,1")])
def test_a_scaled_model_refuses_such_a_shift_too(tmp_path, scaling):
    model = tmp_path / "model"
    run("train", write(tmp_path / "train", one_hot(300, 0) + "1 1:1 60:1\n"), *scaling, "-o", model)
    assert result("predict", model, "-", input=one_hot(50, 1))["score"] > 0.8
    assert "zero-based" in run("predict", model, "-", input=shifted(one_hot(50, 1), -1), status=1).stderr
