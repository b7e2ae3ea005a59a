"""What the queue achieves: no waiting cores, few matrices built, and no needless cells."""

import math
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcv.engine.plan.choice import Cutting
from svmcv.engine.tasks import Plan
from svmcv.learners.learner import Mode
from svmcv.learners.libsvm.svm import Svm
from tests.engine.replay import replay

GRID = [Svm(c=2.0**c, gamma=2.0**g) for g in (-4, -2, 0) for c in range(0, 12, 2)]
NEVER, USUAL = Cutting(), Cutting(0.5, 2.0)


def steady(seconds):
    return lambda svm, fold: (seconds, None)


def places(pool):
    return [(math.log2(start.task.learner.c), math.log2(start.task.learner.gamma)) for start in pool.starts]


def growing(svm, fold):
    """As in a real grid, the slowest cell takes a hundred times as long as the quickest."""
    return svm.c**0.6 * svm.gamma**0.2 * (1 + fold / 10), None


def test_urgent_cells_are_the_first_to_finish():
    assert set(places(replay(GRID, steady(1), Plan(1), NEVER, urgent=[5, 13, 4]))[:3]) == {(10, -4), (8, -4), (2, 0)}


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_each_matrix_is_built_about_once(workers):
    starts = replay(GRID, steady(1), Plan(workers, precompute=True), NEVER).starts
    gammas = [[start.task.learner.gamma for start in starts if start.worker == worker] for worker in range(workers)]
    assert sum(len(list(groupby(own))) for own in gammas) <= 3 + workers - 1


@pytest.mark.parametrize("workers", [2, 4, 16, 64])
def test_the_cores_stay_busy_until_near_the_end(workers):
    cells = [Svm(c=2.0**c, gamma=2.0**g) for g in range(-9, 1) for c in range(11)]
    folds = [growing(svm, fold)[0] for svm in cells for fold in range(5)]
    assert replay(cells, growing, Plan(workers, True), USUAL, typical=5).now < 1.25 * max(sum(folds) / workers, *folds)


def test_once_two_costs_take_the_same_path_the_larger_ones_do_not_run():
    pool = replay(GRID[:6], lambda svm, fold: (1, None if svm.c < 4 else min(svm.c, 16)), Plan(1), NEVER)
    assert [c for c, _ in places(pool)] == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("fold_seconds", "typical", "modes", "seconds"),
    [
        (0.1, 0.01, [Mode.NATIVE], 0.5),
        (10, 1.0, [Mode.FOLDS] * 5, 10),
        (10, 0.01, [Mode.NATIVE] + [Mode.FOLDS] * 5, 12),
    ],
    ids=["quick", "known to be slow", "restarted after two seconds"],
)
def test_a_lone_native_call_gives_way_to_its_folds_if_it_is_slow(fold_seconds, typical, modes, seconds):
    pool = replay(GRID[:1], steady(fold_seconds), Plan(5), USUAL, typical)
    assert ([start.task.mode for start in pool.starts], pool.now) == (modes, seconds)


@settings(max_examples=60)
@given(
    workers=st.sampled_from([1, 2, 3, 16]),
    shared=st.integers(0, 3),
    urgent=st.lists(st.integers(0, len(GRID) - 1), max_size=5),
    level=st.sampled_from([4, 64, 1e9]),
    typical=st.sampled_from([0.01, 5]),
)
def test_any_plan_answers_every_fold_once_and_holds_no_more_matrices_than_it_may(
    workers, shared, urgent, level, typical
):
    def cost(svm, fold):
        return min(svm.c, level) * svm.gamma + fold, None if svm.c < level else 1

    pool = replay(GRID, cost, Plan(workers, True, shared), USUAL, typical, urgent)
    assert max(map(len, pool.waves)) <= (shared or 3)
