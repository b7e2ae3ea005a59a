"""On random labels, no way of scoring is above chance. A new split, option or metric belongs in these lists."""

import json

import numpy as np
import pytest

from tests.samples import noise_file
from tests.support import run

SPLITS = [
    "-k 5",
    "-k 18",
    "-k 99",
    "--loo",
    "--groups qid --loo",
    "--groups qid -k 6",
    "--no-shuffle -k 8",
    "--holdout 3 --repeats 12",
]
LEARNERS = ["", "--balanced", "-b 1", "--balanced -b 1", "-w1 1.3", "-s nu-svc -n 0.3"]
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
    defined = [value for value in values if value is not None] or [CHANCE[metric]]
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


@pytest.mark.parametrize("options", ["--loo --balanced", "--loo -b 1", "--loo"])
def test_compare_finds_no_winner(noise, options):
    found = scores(noise, "compare", f"{options} --model rbf --model bayes --metric balanced-accuracy")
    assert_at_chance([model["score"] for each in found for model in each["models"]], "balanced-accuracy")
    assert np.median([each["models"][1]["p_value"] for each in found]) > 0.1
