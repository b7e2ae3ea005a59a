"""--interval and --permutations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, SVR

from svmcv.kernels import cache
from svmcv.kernels.nodes import KernelMatrix
from svmcv.scoring.assessment import MetricScores
from svmcv.scoring.metrics import METRICS
from svmcv.scoring.significance import Permutations
from svmcv.splits.shuffles import shuffled_by_group
from tests.samples import blobs, load, write_rows
from tests.support import CANCER, DIABETES, IRIS, SMALL_GRID, note_codes, predicted, records, refusal, result, run

pytestmark = pytest.mark.filterwarnings("ignore:The groups parameter")
EXACT = "-e", 1e-7


@pytest.fixture
def weak(tmp_path):
    return write_rows(tmp_path / "weak", *blobs((25, 20), apart=0.3), np.arange(45) // 15)


@pytest.mark.parametrize("apart", [0.5, 1.5, 9])
def test_the_interval_of_an_accuracy_is_near_clopper_and_pearsons(tmp_path, apart):
    path = write_rows(tmp_path / "rows", *blobs((100, 100), apart=apart))
    for split, rows, level in ((["--holdout", 0.5], 100, 0.95), ([], 200, 0.984)):
        found = result("cv", path, *split, "--interval")
        expected = stats.binomtest(round(rows * found["score"]), rows).proportion_ci(level)
        assert found["interval"] == pytest.approx(tuple(expected), abs=0.015)


def test_the_interval_of_an_error_is_scipys_bootstrap(tmp_path):
    options = "-s", 3, "--scale-target", "--metric", "mae,r2", "--interval", "--holdout", 0.5
    found, rows = predicted(tmp_path, "cv", DIABETES, *options)
    expected = stats.bootstrap([abs(rows["label"] - rows["prediction"])], np.mean, method="percentile", rng=1)
    low, high = expected.confidence_interval
    # The final model has twice the rows, so the better end reaches twice as far in the logarithm.
    assert found["interval"] == found["intervals"]["mae"] == pytest.approx((low**2 / found["score"], high), rel=0.015)
    assert found["intervals"]["r2"][0] < found["scores"]["r2"] < found["intervals"]["r2"][1]


def test_a_wide_interval_does_not_promise_a_perfect_score():
    options = "--label", "demand", "--time", "date", "--metric", "rmse,r2", "--interval"
    found = result("cv", DIABETES.with_name("demand.csv"), *options)
    assert 0 < found["intervals"]["rmse"][0] < found["score"] / 2 and found["intervals"]["r2"][1] < 1


@pytest.mark.parametrize("metric", ["accuracy", "auc"])
def test_neither_repeats_nor_copies_within_groups_narrow_the_interval(tmp_path, metric):
    (x, y), rows = blobs((40, 40)), np.repeat(np.arange(80), 5)
    plain, grouped = write_rows(tmp_path / "plain", x, y), write_rows(tmp_path / "grouped", x[rows], y[rows], rows)
    once, repeated, by_group = (
        np.ptp(result("cv", *arguments, "-t", 0, "--metric", metric, "--interval")["interval"])
        for arguments in ([plain], [plain, "--repeats", 4], [grouped, "--groups", "qid"])
    )
    assert min(repeated, by_group) > 0.7 * once


def test_a_search_gives_an_interval_only_for_its_test():
    assert "nested --interval" in refusal("grid", IRIS, "--interval")
    found = result("grid", IRIS, *SMALL_GRID, "--interval", "--test", IRIS)
    assert "interval" not in found and found["test"]["interval"][0] < found["test"]["score"]


def assert_scikit_learns(found, estimator, path, **options):
    _, scores, p_value = permutation_test_score(estimator, *load(path), n_permutations=12, random_state=1, **options)
    assert found["permutations"]["scores"] == pytest.approx(scores, abs=1e-5)
    assert found["permutations"]["p_value"] == pytest.approx(p_value)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ([], []),
        (["--scale"], [MinMaxScaler((-1, 1))]),
        (["--select", 2, "--scale"], [SelectKBest(k=2), MinMaxScaler((-1, 1))]),
    ],
)
def test_stratified_folds_give_scikit_learns_scores_on_the_same_folds_and_shuffles(tmp_path, weak, options, steps):
    found, rows = predicted(tmp_path, "cv", weak, *EXACT, "--permutations", 12, *options)
    pipeline = make_pipeline(*steps, SVC(gamma="auto", tol=1e-7))
    assert_scikit_learns(found, pipeline, weak, cv=PredefinedSplit(rows["fold"]), groups=rows["fold"])


def test_so_do_leave_one_out_groups_and_regression(tmp_path, weak):
    svm, options, groups = SVC(gamma="auto", tol=1e-7), (*EXACT, "--permutations", 12), np.arange(45) // 15
    assert_scikit_learns(result("cv", weak, *options, "--loo"), svm, weak, cv=LeaveOneOut())
    by_group = result("cv", weak, *options, "--loo", "--groups", "qid")
    assert_scikit_learns(by_group, svm, weak, cv=PredefinedSplit(groups), groups=groups)
    found, rows = predicted(tmp_path, "cv", weak, *options, "-s", 3)
    found["permutations"]["scores"] = [-score for score in found["permutations"]["scores"]]
    folds = PredefinedSplit(rows["fold"])
    assert_scikit_learns(found, SVR(gamma="auto", tol=1e-7), weak, cv=folds, scoring="neg_mean_squared_error")


def test_a_search_is_run_again_on_each_shuffle(weak):
    options = "--no-shuffle", "-k", 3, "--log2c", "-1,5,6", "--log2g", -1, *EXACT, "--permutations", 12
    search, folds = GridSearchCV(SVC(gamma=0.5, tol=1e-7), {"C": [0.5, 32]}), PredefinedSplit(np.arange(45) // 15)
    inner = PredefinedSplit(np.arange(30) // 15)
    assert_scikit_learns(result("nested", weak, *options, "--inner", 2), search.set_params(cv=inner), weak, cv=folds)
    (x, y), random = load(weak), np.random.RandomState(1)
    bests = [search.set_params(cv=folds).fit(x, y[random.permutation(45)]).best_score_ for _ in range(12)]
    assert result("grid", weak, *options)["permutations"]["scores"] == pytest.approx(bests)


@pytest.mark.parametrize(("options", "most"), [([], 1), (["--scale"], 5), (["--loo"], 1)])
def test_the_kernel_matrix_serves_all_shuffles(tmp_path, monkeypatch, new_workers, weak, options, most):
    log = tmp_path / "builds"  # a file, since the workers build matrices too

    def counted(*arguments):
        with log.open("a") as file:
            file.write("x")
        return KernelMatrix(*arguments)

    monkeypatch.setattr(cache, "KernelMatrix", counted)
    result("cv", weak, "--permutations", 30, "-j", 1, *options)
    assert 1 <= len(log.read_text()) <= 2 * most


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2)), min_size=1, max_size=20), st.integers(0, 99))
def test_a_shuffle_of_groups_keeps_the_baseline_and_each_mixed_groups_labels(rows, seed):
    groups, labels = np.array(rows, float).T
    shuffled, moved = (
        shuffled_by_group(labels, np.arange(len(rows)), groups, np.random.RandomState(seed), quantities=quantities)
        for quantities in (False, True)
    )
    before, after = ([sorted(each[groups == group]) for group in set(groups)] for each in (labels, shuffled))
    assert all(old == new for old, new in zip(before, after, strict=True) if len(set(old)) > 1)
    assert sorted(shuffled) == sorted(labels)
    assert sum(len(set(new)) > 1 for new in after) <= sum(len(set(old)) > 1 for old in before) + 2
    assert (moved.mean(), moved.std()) == pytest.approx((labels.mean(), labels.std()))


@pytest.mark.parametrize("sizes", [[3] * 24, range(2, 26)], ids=["equal", "all different"])
def test_patients_exchange_their_labels_as_wholes(tmp_path, sizes):
    (x, y), rows = blobs((12, 12), apart=3), np.repeat(np.arange(24), sizes)
    found = result("cv", write_rows(tmp_path / "rows", x[rows], y[rows], rows), "--groups", "qid", "--permutations", 19)
    assert found["permutations"]["p_value"] == 0.05


def test_every_format_has_the_evidence():
    command = "cv", CANCER, "--interval", "--permutations", 3
    found, [row, *_], table = result(*command), records(run(*command, "-f", "csv").stdout), run(*command).stdout
    assert [float(row[f"pooled_interval_{end}"]) for end in ("low", "high")] == found["interval"]
    assert row["permutation_p_value"] == "0.25" and "0 of 3 shuffles" in table
    assert "{:.2%} to {:.2%}".format(*found["interval"]) in table
    assert "no place" in refusal(*command, "-f", "libsvm")
    [model] = result("compare", *command[1:], "--model", "rbf")["models"]
    assert (model["interval"], model["permutations"]) == (found["interval"], found["permutations"])


def test_a_few_groups_that_are_all_right_give_clopper_and_pearsons_interval(tmp_path):
    (x, y), rows = blobs((6, 6), apart=9), np.repeat(np.arange(12), 20)
    command = "cv", write_rows(tmp_path / "rows", x[rows], y[rows], rows), "--groups", "qid", "--stratify", "--interval"
    assert result(*command)["interval"] == pytest.approx(tuple(stats.binomtest(12, 12).proportion_ci(0.984)), abs=0.04)
    assert "of 12 groups" in run(*command).stdout


def test_the_interval_of_an_error_over_a_few_groups_is_about_students(tmp_path):
    x = np.random.default_rng(0).normal(size=(100, 2))
    path = write_rows(tmp_path / "rows", x[:, :1], x.sum(axis=1), np.arange(100) % 5)
    found = result("cv", path, "-s", 3, "--groups", "qid", "--loo", "--metric", "mae", "--interval")
    expected = stats.t.interval(0.95, 4, found["mean"], 1.38 * found["std"] / np.sqrt(5))
    assert np.ptp(found["interval"]) == pytest.approx(np.ptp(expected), rel=0.15)


@pytest.mark.parametrize("has_signal", [True, False])
def test_shuffles_of_a_grouped_regression_also_move_the_groups_levels(tmp_path, has_signal):
    random, groups = np.random.default_rng(0), np.arange(60) // 3
    levels, others = random.normal(size=(2, 20))[:, groups] + random.normal(0, 0.05, (2, 60))
    path = write_rows(tmp_path / "rows", (levels if has_signal else others)[:, None], levels, groups)
    found = result("cv", path, "-s", 3, "-t", 0, "--groups", "qid", "--permutations", 19)
    assert (found["permutations"]["p_value"] == 0.05) == has_signal


def test_a_shuffle_without_an_mcc_scores_zero():
    assert (
        Permutations.against(-0.05, [MetricScores(), MetricScores(), MetricScores(-0.1)], METRICS["mcc"]).as_good == 2
    )
    assert Permutations.against(0.05, [MetricScores(), MetricScores(), MetricScores(0.1)], METRICS["mcc"]).as_good == 1


@pytest.mark.parametrize(
    "command", [["cv"], ["grid", "--log2g", "-1,0,1"], ["nested", "--log2g", "-1,0,1", "--inner", 3]]
)
def test_a_shuffle_that_fails_is_no_evidence_and_costs_no_result(tmp_path, command):
    """Alternating labels keep every fold even enough for this ν, and most shuffles do not."""
    path = write_rows(tmp_path / "rows", blobs((24, 24), apart=0)[0], np.arange(48) % 2)
    command = *command, path, "-s", 1, "-n", 0.94, "--no-shuffle", "-k", 4
    found, plain = result(*command, "--permutations", 19), result(*command)
    real, scores = found.get("best", found)["score"], found["permutations"]["scores"]
    solved = [score for score in scores if score is not None]
    assert real == plain.get("best", plain)["score"] and len(solved) < len(scores) == 19
    assert found["permutations"]["p_value"] == (1 + sum(score >= real for score in solved)) / (1 + len(solved))
    assert "failed" in note_codes(found)


def test_an_undefined_score_is_no_better_than_chance(weak):
    assert result("cv", weak, "-c", 1e-6, "--metric", "mcc", "--permutations", 9)["permutations"]["p_value"] == 1
