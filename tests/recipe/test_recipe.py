"""A fitted recipe is a value, which can be stored and which keys the kernel cache."""

import json
import weakref

import numpy as np
import pytest

from svmcv.data.partition import Partition
from svmcv.engine.preparation import Preparation
from svmcv.recipe.recipe import FittedRecipe, fit_recipe
from svmcv.recipe.scale import ScaleToRange
from tests import official
from tests.engine.running import ONE_CORE
from tests.samples import random_rows, rows_of, text_of, write
from tests.support import needs_linux, peak_kilobytes, refusal, result

DATA = official.dataset([1, 2] * 4, [[0, 5], [9, 1], [1, 2], [2, 3], [3, 4], [4, 1], [5, 5], [6, 2]])


def test_a_recipe_is_freed_as_soon_as_it_is_not_needed():
    recipe = fit_recipe((ScaleToRange(),), DATA)
    recipe.apply(DATA)
    remains = weakref.ref(recipe)
    del recipe
    assert remains() is None


def test_recipes_are_equal_exactly_when_they_have_learned_the_same():
    whole, without_middle, without_largest = (
        fit_recipe((ScaleToRange(),), DATA, np.delete(np.arange(8), rows)) for rows in ([], [3], [1])
    )
    assert whole == without_middle != without_largest
    assert whole != fit_recipe((ScaleToRange(0, 1),), DATA)


def test_folds_that_fit_the_same_recipe_are_grouped():
    one_by_one = Partition.of(np.arange(8), [1] * 8, 1)
    assert list(
        Preparation(DATA, ONE_CORE).folds_by_recipe((ScaleToRange(),), one_by_one, DATA.labels, 1).values()
    ) == [
        (0,),
        (1,),
        (2, 3, 4, 5, 6, 7),
    ]


@pytest.mark.parametrize(
    ("command", "folds"),
    [("cv --loo", "400"), ("cv --repeats 200", "1,000"), ("nested --loo --log2c 0 --log2g 0 --inner 2", "400")],
)
def test_too_many_recipes_for_the_memory_are_refused_before_they_are_all_fitted(command, folds):
    options, rows = ("-", "--scaler", "standard", "--memory", "150M"), text_of(random_rows(400, 20_000, 30))
    assert result("cv", *options, "-k", 2, input=rows)["complete"]
    error = refusal(*command.split(), *options, input=rows, status=1)
    assert f"these {folds} folds" in error and "fewer folds or repeats" in error


@needs_linux
def test_memory_does_not_grow_with_shuffles_that_fit_their_own_recipes(tmp_path):
    path = write(tmp_path / "rows", text_of(random_rows(20, 40_000, 2000)))
    options = "--scaler", "standard", "--select", 30_000, "-k", 2, "-j", 1, "--permutations", 99
    assert peak_kilobytes("cv", path, *options) < 200_000


def test_a_stored_recipe_prepares_rows_to_the_same_bits():
    fitted = fit_recipe((ScaleToRange(-0.1, 1 / 3),), official.blobs([9, 9]))
    read = FittedRecipe.from_stored(json.loads(json.dumps(fitted.stored())))
    assert read == fitted and rows_of(read.apply(DATA)) == rows_of(fitted.apply(DATA))
