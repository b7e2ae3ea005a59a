"""The fast solver reaches the optimum, judged in double precision and against LIBSVM's objective."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.svm import SVC, SVR

from svmcv.kernels.features import Features
from svmcv.kernels.function import KernelFunction
from svmcv.learners.fast import working_set
from svmcv.learners.fast.dual import Dual
from svmcv.learners.fast.kernel import ComputedKernel, StoredKernel
from svmcv.learners.fast.solve import FastSolver
from svmcv.learners.fast.store import Geometry
from svmcv.learners.learner import Details, Ladder, Mode, TrainingJob
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel
from svmcv.splits.libsvm_folds import replay_folds
from tests import official

TOLERANCE = 1e-3


def exact_kernel(function, x):
    if function.kind is Kernel.RBF:
        return np.exp(-function.gamma * cdist(x, x, "sqeuclidean"))
    return x @ x.T if function.kind is Kernel.LINEAR else (function.gamma * x @ x.T + function.coef0) ** function.degree


def fast_kernel(function, x, *, stored):
    rows = np.arange(len(x))
    points = Geometry(official.dataset(np.zeros(len(x)), x), rows, function.kind).points_for(function)
    computed = ComputedKernel(function, points, rows, 1, 1 << 16)
    return StoredKernel(computed) if stored else computed


def assert_optimal(dual, matrix, slack):
    """LIBSVM's stopping test, on residuals that are computed afresh."""
    beta, residuals = dual.coefficients, dual.targets - matrix @ dual.coefficients
    assert (
        (dual.lower <= beta).all()
        and (beta <= dual.upper).all()
        and abs(beta.sum()) < 1e-9 * dual.upper.max() * len(beta)
    )
    rising = (residuals - np.where(beta >= 0, dual.epsilon, -dual.epsilon))[beta < dual.upper]
    falling = (residuals + np.where(beta <= 0, dual.epsilon, -dual.epsilon))[beta > dual.lower]
    assert rising.max() - falling.min() < TOLERANCE + slack


def objective(beta, dual, matrix):
    return beta @ matrix @ beta / 2 - dual.targets @ beta + dual.epsilon * np.abs(beta).sum()


FUNCTIONS = st.sampled_from(
    [
        KernelFunction(Kernel.RBF, 0.02),
        KernelFunction(Kernel.RBF, 1.0),
        KernelFunction(Kernel.RBF, 40.0),
        KernelFunction(Kernel.LINEAR),
        KernelFunction(Kernel.POLYNOMIAL, 0.2, 3, 1.0),
    ]
)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([2, 7, 60, 400]),
    filled=st.sampled_from([0.05, 1]),
    function=FUNCTIONS,
    cost=st.sampled_from([0.01, 1, 30]),
    epsilon=st.sampled_from([None, 0.0, 0.2]),
    stored=st.booleans(),
)
def test_random_problems_end_at_libsvms_objective(seed, rows, filled, function, cost, epsilon, stored):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 12)) * (random.random((rows, 12)) < [1, 1, *[filled] * 10]) / 2
    x[rows // 2 :][:3] = x[0]  # copies, which can have other labels
    y = x[:, 0] + x[:, 1] ** 2 + random.normal(0, 0.3, rows)
    y = np.where(y > np.median(y), 1.0, -1.0) if epsilon is None else y
    dual, matrix = Dual.at_zero(y, np.full(rows, float(cost)), epsilon), exact_kernel(function, x)
    working_set.solve(dual, fast_kernel(function, x, stored=stored), TOLERANCE, lambda _: None)
    assert_optimal(dual, matrix, 1e-6 * np.abs(dual.coefficients) @ np.diag(matrix) ** 0.5 / len(y) ** 0.5 + 1e-4)

    options = {"kernel": "precomputed", "C": cost, "tol": TOLERANCE}
    model = (SVC(**options) if epsilon is None else SVR(**options, epsilon=epsilon)).fit(matrix, y)
    theirs = np.bincount(model.support_, model.dual_coef_[0], rows)
    assert objective(dual.coefficients, dual, matrix) == pytest.approx(
        objective(theirs, dual, matrix), rel=1e-4, abs=1e-4
    )


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize(
    ("offset", "spread", "function", "cost"),
    [
        (5000, 1, KernelFunction(Kernel.RBF, 0.3), 10),
        (5000, 1, KernelFunction(Kernel.LINEAR), 1),
        (0, 1, KernelFunction(Kernel.RBF, 2.0**-15), 2.0**15),
        (0, 1, KernelFunction(Kernel.RBF, 2.0**-25), 2.0**15),
        (0, 3000, KernelFunction(Kernel.RBF, 0.3), 10),
    ],
    ids=["far from zero", "linear and far", "large C", "tiny gamma", "far-flung clusters"],
)
def test_single_precision_does_not_decide(offset, spread, function, cost, stored):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 3))
    y = np.where(x[:, 0] + random.normal(size=300) > 0, 1.0, -1.0)
    x[::2, 1] += spread
    dual = Dual.at_zero(y, np.full(300, float(cost)), None)
    working_set.solve(dual, fast_kernel(function, x + offset, stored=stored), TOLERANCE, lambda _: None)
    assert_optimal(dual, exact_kernel(function, x), 2e-4)


@pytest.mark.parametrize(("unit", "tolerance"), [(1e6, 1e-3), (1, 1e-11)], ids=["prices", "tight tolerance"])
def test_a_regression_ends_though_epsilon_dwarfs_the_tolerance(unit, tolerance):
    random, function, most_steps = np.random.default_rng(0), KernelFunction(Kernel.RBF, 0.25), 100_000
    x = random.normal(size=(200, 4))
    y = unit * (x[:, 0] + random.normal(0, 0.2, 200))
    dual = Dual.at_zero(y, np.full(200, float(unit)), 0.1 * unit)
    assert working_set.solve(dual, fast_kernel(function, x, stored=True), tolerance, lambda _: None, most_steps) > 0
    theirs = SVR(gamma=0.25, C=unit, epsilon=0.1 * unit, tol=1e-7 * unit).fit(x, y)
    assert dual.decisions() == pytest.approx(theirs.predict(x), abs=1e-4 * unit)


@pytest.mark.parametrize("apart", [1, 9], ids=["rows at their bounds", "none at the higher C"])
def test_a_rung_that_comes_after_a_higher_one_has_its_own_answer(apart):
    """That is the order in which they run when a worker has died."""
    data, solver = official.blobs([40, 25], features=3, seed=1), FastSolver()
    data = data.with_entries(data.sizes, data.indices, data.values + apart * np.repeat(data.labels, data.sizes))
    partition = replay_folds(np.arange(len(data)), data.labels, 5, 1, stratified=True)
    job = TrainingJob(partition, range(5), Mode.FOLDS, Details(), data.labels, lambda: Features(data), None, 100)
    for cost in (1000.0, 0.001):
        svm = Svm(c=cost, gamma=0.1, tolerance=1e-6)
        found = solver.solve(svm, job, Ladder(0, 2)).predictions.labels
        assert found.tolist() == official.cross_validate(data, svm, 5)[partition.order].tolist()


def test_many_rows_are_solved_block_by_block_with_most_of_them_set_aside():
    random, function = np.random.default_rng(0), KernelFunction(Kernel.RBF, 0.5)
    x = random.normal(size=(4000, 4))
    dual = Dual.at_zero(
        np.where(x[:, 0] * x[:, 1] + random.normal(0, 0.1, 4000) > 0, 1.0, -1.0), np.full(4000, 8.0), None
    )
    working_set.solve(dual, fast_kernel(function, x, stored=False), TOLERANCE, lambda _: None)
    assert_optimal(dual, exact_kernel(function, x), 1e-4)


@given(st.integers(0, 99), st.floats(0.05, 0.9))
def test_a_start_from_a_similar_solution_is_allowed(seed, share):
    random = np.random.default_rng(seed)
    y, beta = np.repeat([1.0, -1.0], 20), random.choice([0, 0.3, 1], 20)
    solved = Dual.at_zero(y, np.ones(40), None)
    solved.coefficients = np.concatenate((beta, -random.permutation(beta)))
    dual = Dual.at_zero(y, 1.0 * (random.random(40) > share), None)
    start = dual.feasible_start(solved)
    assert (dual.lower <= start).all() and (start <= dual.upper).all() and start.sum() == pytest.approx(0, abs=1e-12)
