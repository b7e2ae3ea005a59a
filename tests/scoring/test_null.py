"""On random labels, no way of scoring is above chance. A new split, option or metric belongs in these lists."""

import json

import numpy as np
import pytest

from tests.samples import noise_file, write_rows
from tests.support import result, run

pytestmark = pytest.mark.usefixtures("no_workers")

SPLITS = [
    "-k 5",
    "-k 18",
    "-k 99",
    "--loo",
    "--groups qid --loo",
    "--groups qid -k 6",
    "--no-shuffle -k 8",
    "--holdout 3 --repeats 12",
    "--time rows -k 2",
]
LEARNERS = ["", "--balanced", "-b 1", "--balanced -b 1", "-w1 1.3", "-s nu-svc -n 0.3", "--fast -c 8", "--fast -b 1"]
CHANCE = {"balanced-accuracy": 0.5, "auc": 0.5}
# The mean of eight sets varies by about 0.04, and a leak adds 0.15 to 0.5.
MARGIN = {"balanced-accuracy": 0.11, "auc": 0.13}


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noise")
    return [noise_file(folder, (11, 11) if seed % 2 else (9, 14), seed) for seed in range(8)]


def scores(noise, command, options):
    """The JSON of each run that is not refused, which is the other honest answer."""
    runs = [run(command, path, *options.split(), "-j", 1, "-f", "json", status=None) for path in noise]
    assert {done.returncode for done in runs} <= {0, 2}, [done.stderr for done in runs]
    found = [json.loads(done.stdout) for done in runs if not done.returncode]
    assert len(found) >= 5
    return found


def assert_at_chance(values, metric):
    defined = [value for value in values if value is not None]
    assert len(defined) >= 5
    assert np.mean(defined) < CHANCE[metric] + MARGIN[metric]


@pytest.mark.parametrize("metric", ["balanced-accuracy", "auc"])
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("split", SPLITS)
def test_cv_stays_at_chance(noise, split, learner, metric):
    assert_at_chance([each["score"] for each in scores(noise, "cv", f"{split} {learner} --metric {metric}")], metric)


@pytest.mark.parametrize(
    "options",
    ["--loo --balanced", "--groups qid --loo -b 1", "--holdout 3 --repeats 12 --balanced", "--no-shuffle -k 8 -b 1"],
)
def test_nested_stays_at_chance(noise, options):
    found = scores(noise, "nested", f"{options} --inner 2 --log2c -1,3,4 --log2g -6 --metric balanced-accuracy")
    assert_at_chance([each["score"] for each in found], "balanced-accuracy")


@pytest.mark.parametrize(
    "options",
    [
        "--select 3",
        "--select 3 --loo --balanced",
        "--select 3 --groups qid --stratify",
        "--relevance -c 8",
        "--relevance --scaler robust -c 8 --groups qid -k 6",
        "--scaler standard --loo --balanced",
        "--scaler robust -c 8",
        "--threshold tune",
        "--threshold tune --loo",
        "--threshold tune --groups qid -k 6 -b 1",
        "--threshold 0.2 --loo",
        "--normal 1",
        "--normal 2 --loo",
        "--normal 2 --loo -n 0.1 -g 20",
        "--normal 1 --groups qid --loo -n 0.1 -g 20",
    ],
)
@pytest.mark.parametrize("metric", ["balanced-accuracy", "auc"])
def test_selection_thresholds_and_novelty_stay_at_chance(noise, options, metric):
    found = scores(noise, "cv", f"{options} --metric {metric},balanced-accuracy")
    assert_at_chance([each["score"] for each in found], metric)


@pytest.mark.parametrize("options", ["--select 3", "--relevance", "--threshold tune", "--select 3 --sample 12"])
def test_nested_stays_at_chance_whatever_else_it_chooses(noise, options):
    found = scores(noise, "nested", f"{options} --inner 2 --log2c -1,3,4 --log2g -6,0,6 --metric balanced-accuracy")
    assert_at_chance([each["score"] for each in found], "balanced-accuracy")


@pytest.mark.parametrize(("sizes", "metric"), [((20, 20), "accuracy"), ((70, 10), "auc")])
def test_fit_stays_at_chance(tmp_path, no_rivals, rough_interval, sizes, metric):
    files = [noise_file(tmp_path, sizes, seed, features=20) for seed in range(5)]
    found = scores(files, "fit", f"--plain-splits -o {tmp_path / 'model'}")
    assert {each["metric"] for each in found} == {metric} and np.mean([each["score"] for each in found]) < 0.6
    assert np.mean([each["inner_mean"] - each["score"] for each in found]) > 0.05  # the search did find flukes


@pytest.mark.parametrize("split", ["-k 5", "--loo", "--groups qid --loo", "--holdout 0.4 --repeats 9"])
def test_average_precision_stays_at_its_baseline(noise, split):
    found = scores(noise, "cv", f"{split} --metric average-precision")
    assert np.mean([each["score"] - each["baseline"] for each in found]) < 0.08


@pytest.mark.parametrize(
    "options", ["--loo --balanced", "--loo -b 1", "--loo", "--tune --inner 2 --log2c -1,3,4 --log2g -6,0,6 --select 5"]
)
def test_compare_finds_no_winner(noise, options):
    found = scores(noise, "compare", f"{options} --model rbf --model bayes --metric balanced-accuracy")
    assert_at_chance([model["score"] for each in found for model in each["models"]], "balanced-accuracy")
    p_values = [each["models"][1]["p_value"] for each in found]
    if "--loo" in options:  # one row has no balanced accuracy
        assert {model[key] for each in found for model in each["models"] for key in ("p_value", "mean", "std")} == {
            None
        }
    else:
        assert np.median(p_values) > 0.1


@pytest.mark.parametrize("options", ["--metric auc", "--metric auc -b 1 --loo", "--metric kappa --balanced --loo"])
def test_the_metrics_of_many_classes_stay_at_their_baselines(tmp_path, options):
    found = scores([noise_file(tmp_path, (7, 8, 10), seed) for seed in range(8)], "cv", options)
    assert np.mean([each["score"] - each["baseline"] for each in found]) < 0.08


@pytest.mark.parametrize("split", ["-k 5", "--loo", "--time rows -k 2"])
def test_the_log_loss_is_no_lower_than_its_baseline(noise, split):
    found = scores(noise, "cv", f"{split} -b 1 --metric log-loss")
    assert np.mean([each["score"] - each["baseline"] for each in found]) > -0.04


def grouped_noise(path, kind, seed):
    """Twenty groups of unequal size, whose rows resemble each other. Only the sizes say anything about the labels."""
    random = np.random.default_rng(seed)
    sizes = np.where(np.arange(20) < 6, 2, 1 + random.exponential(3, 20).astype(int))
    groups = random.permutation(20).repeat(sizes)
    labels = {
        "classes": lambda: random.permutation(len(groups)) % 2,
        "skewed": lambda: 1 * (random.permutation(len(groups)) < len(groups) / 5),
        "patients": lambda: (np.arange(20) < 6).repeat(sizes) * 1,
        "quantities": lambda: random.normal(size=len(groups)),
        "levels": lambda: random.normal(size=20)[groups] + random.normal(0, 0.5, len(groups)),
    }[kind]()
    return write_rows(path, random.normal(size=(len(groups), 2)) + random.normal(size=(20, 2))[groups], labels, groups)


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ("classes", "cv -k 3 --select 1"),
        ("classes", "cv -k 3 --scaler robust --relevance"),
        ("classes", "cv --loo"),
        ("classes", "cv --fast"),
        ("classes", "cv -k 2 --repeats 2"),
        ("classes", "grid --log2c -1,3,4 --log2g 0 -k 2"),
        ("skewed", "cv --holdout 0.4 --metric auc"),
        ("skewed", "cv --no-shuffle -k 3 -c 30"),
        ("skewed", "cv --groups qid -k 3 -c 30"),
        ("patients", "cv --groups qid -k 3 -c 30"),
        ("patients", "cv --groups qid -k 3 --stratify --metric auc"),
        ("quantities", "cv -s 3 -k 3"),
        ("quantities", "cv -s 3 --groups qid -k 3"),
        ("levels", "cv -s 3 --groups qid --holdout 0.4 --metric r2"),
        ("levels", "cv -s 3 --groups qid --loo"),
    ],
)
def test_p_values_are_uniform(tmp_path, kind, command):
    """Of 20 uniform p-values, the mean varies by 0.065, and two are at most 0.1. Ties raise them a little."""
    name, *options = command.split()
    files = (grouped_noise(tmp_path / "noise", kind, seed) for seed in range(20))
    p_values = np.array(
        [result(name, path, *options, "--permutations", 9, "-j", 1)["permutations"]["p_value"] for path in files]
    )
    assert 0.39 < p_values.mean() < 0.78 and np.count_nonzero(p_values <= 0.1) <= 5


@pytest.mark.parametrize("options", ["-c 0.01 -g 1e-5", "-c 1000 -g 1e-7", "-c 100 -e 0.5", "-c 100 -e 0.5 --loo"])
@pytest.mark.parametrize("metric", ["balanced-accuracy", "auc"])
def test_a_fold_that_starts_from_the_solution_on_all_rows_keeps_nothing_of_its_test_rows(noise, options, metric):
    """These settings make the stopping test so loose that a start could survive it."""
    assert_at_chance([each["score"] for each in scores(noise, "cv", f"--fast {options} --metric {metric}")], metric)


@pytest.mark.parametrize(("sizes", "folds"), [((29, 31), 20), ((13, 17), 10), ((16, 17), 5)])
def test_balanced_weights_leak_nothing_through_small_stratified_folds(tmp_path, sizes, folds):
    """With so small a C, the class counts alone decide."""
    files = [noise_file(tmp_path, sizes, seed) for seed in range(5)]
    found = scores(files, "cv", f"-k {folds} --balanced -c 0.01 --metric balanced-accuracy")
    assert np.mean([each["score"] for each in found]) < 0.54 and all(each["rebalanced"] for each in found)
