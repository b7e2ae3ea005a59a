"""The choice of an engine, and of a pilot, as pure functions."""

import math
from dataclasses import replace

import numpy as np
import pytest

from svmcv.data.partition import Partition
from svmcv.engine.plan.choice import Cutting, choose_cutting, goes_native
from svmcv.engine.plan.pilot import measured_support, needs_pilot, pilot_task
from svmcv.errors import UsageError
from svmcv.learners.learner import Details, Mode, Solution
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.scikit import ScikitModel
from svmcv.recipe.recipe import fit_recipe
from svmcv.recipe.scale import ScaleToRange
from svmcv.settings import EngineName, Machine
from tests import official
from tests.engine.replay import make_task
from tests.engine.test_plan import GB, grid

AUTO, NATIVE, FOLDS = EngineName.AUTO, EngineName.NATIVE, EngineName.FOLDS
PLAIN = make_task(Svm(gamma=1.0))
ONE_BY_ONE = PLAIN._replace(partition=Partition.of(np.arange(9), [1] * 9, 1, by_libsvm=True))


@pytest.mark.parametrize(
    ("task", "requested", "engine"),
    [
        (PLAIN, AUTO, NATIVE),
        (PLAIN, FOLDS, FOLDS),
        (make_task(Svm(weights=((1, 2.0),), probability=True)), AUTO, NATIVE),
        (ONE_BY_ONE, AUTO, FOLDS),
        (ONE_BY_ONE, NATIVE, NATIVE),
    ],
)
def test_the_native_call_runs_whatever_it_can_express(task, requested, engine):
    assert goes_native(task, requested) is (engine is NATIVE)


@pytest.mark.parametrize(
    ("task", "named"),
    [
        (make_task(Svm(balanced=True)), "--balanced"),
        (PLAIN._replace(learner=ScikitModel("decision-tree", True)), "decision-tree"),
        (PLAIN._replace(recipe=fit_recipe((ScaleToRange(),), official.blobs([3, 3]))), "--scale"),
        (PLAIN._replace(details=Details((1.0,))), "decision values"),
        (PLAIN._replace(partition=replace(PLAIN.partition, by_libsvm=False)), "--holdout"),
    ],
)
def test_the_rest_goes_to_the_folds_engine_or_is_refused_by_name(task, named):
    assert not goes_native(task, AUTO)
    with pytest.raises(UsageError, match=named):
        goes_native(task, NATIVE)


@pytest.mark.parametrize(
    ("requested", "cores", "in_search", "cutting"),
    [
        (NATIVE, 8, False, Cutting(math.inf, None)),
        (AUTO, 1, True, Cutting(math.inf, None)),
        (AUTO, 8, False, Cutting(0.5, 2.0)),
        (AUTO, 2, True, Cutting(0.25, 2.0)),
        (AUTO, 26, True, Cutting(0.01, 2.0)),
    ],
)
def test_a_native_call_gives_way_only_where_there_are_cores_to_gain(requested, cores, in_search, cutting):
    assert choose_cutting(requested, cores, in_search=in_search) == cutting


@pytest.mark.parametrize(("rows", "memory", "needed"), [(20_000, 64, True), (1000, 64, False), (20_000, 1, False)])
def test_a_pilot_runs_only_if_a_dear_matrix_fits_and_might_not_pay(rows, memory, needed):
    assert needs_pilot(grid(rows, features=4, gammas=1, costs=1), Machine(2, memory * GB, True)) is needed


def test_the_pilot_trains_on_a_sample_and_measures_the_share_of_the_matrix_that_it_read():
    pilot = pilot_task(make_task(Svm(probability=True), Partition.of(np.arange(20_000), [4000] * 5, 1)))
    assert (len(pilot.partition.train(0)), pilot.mode, pilot.learner.probability) == (1000, Mode.FIT, False)
    assert measured_support(pilot, Solution(np.ones((1, 50)), *[np.zeros(0)] * 6)) == 0.05
