"""Tables show the numbers of the JSON, whole, within 80 columns."""

import re
from collections import Counter

import pytest

from svmcv.learners.learner import Verdict
from svmcv.report.text import spread_text
from svmcv.scoring.assessment import MetricScores
from svmcv.scoring.metrics import MSE
from tests.samples import blobs, write_rows
from tests.support import CANCER, IRIS, SMALL_GRID, fold_scores, result, run


def table(*arguments):
    text = run(*arguments).stdout
    # A command to paste has to stay on one line.
    assert [line for line in text.splitlines() if len(line) > 80 and not line.startswith("svmcv ")] == []
    assert "…" not in text and "\x1b" not in text
    return text


def words(text):
    return [line.split() for line in text.splitlines()]


def assert_shown(text, scores):
    """Each score is there, to five digits, as often as it occurs."""
    without_commas = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    shown = Counter(float(number) for number in re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?", without_commas))
    assert not Counter(float(f"{score:.5g}") for score in scores) - shown


@pytest.fixture
def large_errors(tmp_path):
    x, y = blobs((20, 20))
    return write_rows(tmp_path / "data", x, (y + x[:, 0]) * 1e5)


def test_cv_shows_each_fold_the_pooled_score_the_spread_and_the_baseline():
    found, shown = result("cv", CANCER, "-k", 10), words(table("cv", CANCER, "-k", 10))
    for fold in found["folds"]:
        assert [*(str(fold[key]) for key in ("fold", "test_rows", "correct")), f"{fold['score']:.2%}"] in shown
    starts = [" ".join(line) for line in shown[-3:]]
    assert starts[0].startswith(f"Accuracy {found['score']:.2%}")
    assert starts[1].startswith(f"Mean ± sd {found['mean']:.2%} ± {100 * found['std']:.2f}")
    assert starts[2] == "Baseline 62.74% always predicting -1"


@pytest.mark.parametrize("arguments", [[IRIS], [CANCER, "--metric", "auc"]], ids=["equal folds", "averaged"])
def test_a_mean_that_equals_the_score_is_not_said_again(arguments):
    found, lines = result("cv", *arguments), table("cv", *arguments).splitlines()
    sd = f"{100 * found['std']:.2f}" if found["metric"] == "accuracy" else f"{found['std']:.4f}"
    assert " ".join(lines[-2].split()) == f"Spread ± {sd} the sd of 5 folds"


def test_a_hold_out_has_its_score_once():
    text = table("cv", IRIS, "--holdout", 0.3)
    assert text.count("97.78%") == 1 and "44 of 45 rows" in text


def test_the_words_for_the_optimism_follow_its_sign():
    signs = set()
    for seed in range(1, 9):
        arguments = "nested", IRIS, "--log2c", "0,1", "--log2g", -2, "-k", 3, "--seed", seed
        optimism = round(100 * result(*arguments)["optimism"], 2)
        [line] = [" ".join(line[1:]) for line in words(table(*arguments)) if line[:1] == ["Optimism"]]
        assert line.startswith(f"{optimism:.2f} points how much better" if optimism > 0 else "none they looked no")
        signs.add(optimism > 0)
    assert signs == {True, False}


def test_many_folds_are_summarised():
    text = table("cv", IRIS, "--loo")
    assert len(text.splitlines()) < 15
    assert "leave-one-out" in text and "of 150 rows" in text


def test_an_empty_fold_is_shown_as_empty(tmp_path):
    arguments = "cv", write_rows(tmp_path / "data", *blobs((6, 6))), "-k", 9
    empty = [[str(fold["fold"]), "0", "0", "empty"] for fold in result(*arguments)["folds"] if not fold["test_rows"]]
    assert [line for line in words(table(*arguments)) if "empty" in line] == empty != []


def test_the_default_heat_map_has_c_down_gamma_across_and_a_star_on_the_winner():
    found, shown = result("grid", IRIS), words(table("grid", IRIS))
    assert ["log2", "γ", *map(str, range(-15, 4, 2))] in shown
    for c in range(-5, 16, 2):
        cells = [cell for cell in found["cells"] if cell["log2c"] == c]
        assert [str(c), *("*" * (cell == found["best"]) + f"{100 * cell['score']:.2f}" for cell in cells)] in shown


@pytest.mark.parametrize(("options", "count"), [([], 5), (["--top", 2], 2), (["--top", "all"], 9), (["--top", 99], 9)])
def test_top_shows_the_best_cells_fold_by_fold(options, count):
    cells = sorted(result("grid", IRIS, *SMALL_GRID)["cells"], key=lambda cell: -cell["score"])[:count]
    shown = [line for line in words(table("grid", IRIS, *SMALL_GRID, *options))[10:] if line[-7:-6] == ["±"]]
    assert [(line[:2], line[-5:]) for line in shown] == [
        ([f"{cell['log2c']:g}", f"{cell['log2g']:g}"], [f"{100 * score:.2f}" for score in cell["folds"]])
        for cell in cells
    ]


@pytest.mark.parametrize(
    "options", ["--log2c 9,15,2", "--log2c 9,10,1 --log2g -4,0,0.125", "--log2c 9,10,1 --log2p -2,-1,1"]
)
def test_a_wide_grid_continues_below_and_cuts_no_number(large_errors, options):
    arguments = "grid", large_errors, "-s", 3, "-k", 10, *options.split()
    found = result(*arguments)
    assert_shown(table(*arguments), [cell["score"] for cell in found["cells"]] + found["best"]["folds"])


def test_nested_cuts_no_number(large_errors):
    search = "--search", "evolve", "--budget", 5, "--log2p", "-8,-1"
    arguments = "nested", large_errors, "-s", 3, "-k", 2, "--repeats", 2, *search
    found = result(*arguments)
    chosen = [fold[key] for fold in found["folds"] for key in ("log2c", "log2g", "log2p", "inner_score")]
    assert_shown(table(*arguments), [*fold_scores(found), *chosen, found["score"], found["optimism"]])


@pytest.mark.parametrize(
    ("folds", "shown"),
    [((290, 300, 310), "300.00 ± 10.00"), ((108_000, 109_120), "108,560 ± 790"), ((0.5, 3.5), "2.0000 ± 2.1213")],
)
def test_an_errors_deviation_ends_where_its_mean_does(folds, shown):
    assert spread_text(MetricScores(None, folds, Verdict()), MSE) == shown


def test_compare_cuts_no_number_beside_a_long_name(large_errors):
    long = "-t polynomial -d 2 -r 1 -c 2^10 -g 0.125 -e 0.0001 --scale-range 0,1"
    arguments = "compare", large_errors, "-s", 3, "--model", long, "--model", "rbf"
    scores = [model[key] for model in result(*arguments)["models"] for key in ("holdout", "score", "std")]
    assert_shown(table(*arguments), scores)


def test_compare_shows_the_pooled_scores_only_where_they_differ_from_the_means():
    models = "--model", "rbf", "--model", "linear"
    equal, unequal = table("compare", IRIS, *models), table("compare", IRIS, *models, "-k", 7)
    assert "pooled" not in equal and "96.67% ± 4.71" in equal
    assert ["model", "hold-out", "pooled", "mean", "±", "sd", "the", "best"] in words(unequal)


def test_compare_tests_no_lone_model_and_says_once_that_it_is_untuned():
    text = table("compare", IRIS, "--model", "rbf")
    assert "svm-rbf" in text and "p against" not in text and text.count("untuned") == 1


def test_the_confusion_matrix_has_actual_classes_down_with_precision_and_recall():
    confusion, shown = result("cv", IRIS, "--confusion")["confusion"], words(table("cv", IRIS, "--confusion"))
    assert shown[-3:] == [
        [f"{label:g}", *map(str, counts), f"{precision:.2%}", f"{recall:.2%}"]
        for label, counts, precision, recall in zip(*confusion.values(), strict=True)
    ]


def test_a_confusion_matrix_of_many_classes_fits(tmp_path):
    labels = range(1_000_000, 1_000_026)
    text = table("cv", write_rows(tmp_path / "data", *blobs([5] * 26, labels)), "--confusion")
    headers = [word for line in words(text) if line[:1] == ["predicted"] for word in line[1:]]
    assert headers == list(map(str, labels))


def test_the_longest_headings_fit(tmp_path):
    path = write_rows(tmp_path / ("long" * 30), *blobs((20, 20)))
    options = "--metric", "balanced-accuracy", "--scale", "--balanced", "-t", "poly", "-k", 2, "--repeats", 16
    assert "32 folds" in table("cv", path, *options)
    assert "Test balanced-accuracy" in table("grid", path, *options, "--log2c", 0, "--log2g", 0, "--test", path)
