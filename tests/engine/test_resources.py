"""Cores, memory and the way in which workers start change how the answer is reached, and not the answer."""

import json
from functools import cache

import pytest

from svmcv.engine import runner
from svmcv.engine.plan.memory import MB
from svmcv.engine.tasks import Plan
from svmcv.learners.libsvm.svm import Svm
from svmcv.recipe.scale import ScaleToRange
from svmcv.settings import Kernel, Machine, SvmType
from tests import official
from tests.engine.running import ONE_CORE, in_file_order, outcomes
from tests.support import CANCER, DIABETES, IRIS, result

DATA = official.blobs([70, 50, 61], features=12, spread=2)
GRID = ("--log2c", "-1,7,4", "--log2g", "-5,1,3")
PLANS = {
    "own kernels": Plan(2, cache_mb=1),
    "private": Plan(2, precompute=True),
    "private, kept distances": Plan(2, precompute=True, keep_distances=1),
    "shared": Plan(3, precompute=True, shared=1),
    "two shared, kept distances": Plan(3, precompute=True, shared=2, keep_distances=1),
}


def cells(base):
    return [base._replace(c=c, gamma=gamma) for c in (0.5, 4.0) for gamma in (0.02, 0.05, 0.1)]


def rounded(document):
    """numpy's exp and the C library's can differ in the last bit, which shows in a regression's error."""
    return json.loads(json.dumps(document), parse_float=lambda text: f"{float(text):.10g}")


@cache
def expected(setting):
    return official.cross_validate(DATA, setting, 3)


def assert_official(settings, found):
    for setting, outcome in zip(settings, found, strict=True):
        assert in_file_order(outcome) == pytest.approx(expected(setting), abs=1e-9), setting


@pytest.mark.parametrize("name", PLANS)
@pytest.mark.parametrize("engine", ["native", "folds"])
@pytest.mark.parametrize(
    "base", [Svm(), Svm(SvmType.EPSILON_SVR, Kernel.POLYNOMIAL, 2, tolerance=0.1)], ids=["svc", "svr"]
)
def test_every_plan_gives_the_official_predictions(monkeypatch, calls, name, engine, base):
    monkeypatch.setattr(runner, "make_plan", lambda *_: PLANS[name])
    assert_official(cells(base), outcomes(DATA, cells(base), 3, engine, ONE_CORE._replace(cores=3)))
    assert {call["kernel"] for call in calls.take()} == {Kernel.PRECOMPUTED if PLANS[name].precompute else base.kernel}


def test_every_plan_gives_the_same_predictions_when_each_split_is_scaled(monkeypatch):
    found = []
    for plan in PLANS.values():
        monkeypatch.setattr(runner, "make_plan", lambda *_, plan=plan: plan)
        found.append(
            [in_file_order(each).tolist() for each in outcomes(DATA, cells(Svm()), 3, recipe=(ScaleToRange(),))]
        )
    assert found == found[:1] * len(PLANS)


@pytest.mark.parametrize(("memory", "kernel"), [(20 * MB, Kernel.RBF), (2000 * MB, Kernel.PRECOMPUTED)])
def test_without_memory_libsvm_computes_the_kernel_itself(calls, memory, kernel):
    assert_official(cells(Svm()), outcomes(DATA, cells(Svm()), 3, machine=Machine(2, memory, True)))
    assert {call["kernel"] for call in calls.take()} == {kernel}


@pytest.mark.parametrize("engine", ["native", "folds"])
def test_spawned_workers_give_the_official_predictions(calls, engine):
    settings = cells(Svm(probability=True))
    assert_official(settings, outcomes(DATA, settings, 3, engine, Machine(2, 2000 * MB, can_share=False)))
    assert not calls.take()  # a spawned worker inherits nothing


@pytest.mark.parametrize(
    "arguments",
    [
        ("grid", DIABETES, "-s", "epsilon-svr", *GRID),
        ("grid", IRIS, "--search", "evolve", "--budget", 20, "-b", 1),
        ("nested", CANCER, "-k", 3, "--inner", 2, "--scale", "--metric", "auc", *GRID),
    ],
    ids=["regression", "evolve", "nested"],
)
def test_results_depend_on_neither_jobs_nor_memory(arguments):
    alone = result(*arguments, "-j", 1)
    assert result(*arguments, "-j", 5) == alone
    assert rounded(result(*arguments, "-j", 2, "--memory", "64M")) == rounded(alone)
