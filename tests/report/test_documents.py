"""--format json has the promised keys, and enough to repeat the run."""

import pytest

from svmcv import __version__
from tests.support import DIABETES, IRIS, SMALL_GRID, result

FOLD = {"repeat", "fold", "train_rows", "test_rows", "score"}
SCORES = {"score", "mean", "std", "folds"}


@pytest.mark.parametrize(
    ("command", "keys", "items", "item_keys"),
    [
        (["cv"], SCORES | {"engine"}, "folds", FOLD),
        (["nested", *SMALL_GRID], SCORES | {"engine"}, "folds", FOLD | {"log2c", "log2g"}),
        (["grid", *SMALL_GRID], {"engine", "best"}, "cells", SCORES | {"log2c", "log2g", "status"}),
        (["compare", "--model", "rbf"], set(), "models", SCORES | {"name", "holdout", "p_value"}),
    ],
)
def test_each_command_gives_its_keys(command, keys, items, item_keys):
    found = result(*command, IRIS, "--seed", 9)
    assert (found["schema"], found["command"], found["metric"], found["seed"]) == (1, command[0], "accuracy", 9)
    assert found["data"].items() >= {"rows": 150, "features": 4, "classes": 3}.items()
    assert (found["versions"]["svmcv"], found["complete"]) == (__version__, True)
    assert found.keys() >= keys | {"notes", "settings"}
    assert found[items] and all(item.keys() >= item_keys and 0.8 < item["score"] <= 1 for item in found[items])


def test_regression_has_no_classes():
    found = result("cv", DIABETES, "-s", 3)
    assert (found["metric"], found["data"]["classes"]) == ("mse", None)


def test_the_settings_of_a_search_say_what_was_fixed_and_what_was_searched():
    settings = result("nested", IRIS, "-t", "poly", "-g", 2, "--log2c", "0,2,1", "-k", 2, "--inner", 3)["settings"]
    assert (settings["kernel"], settings["gamma"], settings["c"]) == ("polynomial", 2, None)
    assert (settings["search"]["log2c"], settings["splits"]["folds"], settings["splits"]["inner"]) == ([0, 2, 1], 2, 3)
