"""The native engine, the folds engine and the official binding predict the same."""

import numpy as np
import pytest
from hypothesis import Phase, example, given
from hypothesis import settings as budget
from hypothesis import strategies as st

from svmcv.data.dataset import Dataset
from svmcv.learners.learner import Status
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel, SvmType
from tests import official
from tests.engine.running import ONE_CORE, in_file_order, outcomes, predictions

KERNELS = [Kernel.LINEAR, Kernel.POLYNOMIAL, Kernel.RBF, Kernel.SIGMOID]


def assert_all_agree(data, setting, folds, seed=1, margin=1e-9):
    native, by_folds = (predictions(data, setting, folds, engine, seed=seed) for engine in ("native", "folds"))
    assert native.tolist() == by_folds.tolist()
    assert native == pytest.approx(official.cross_validate(data, setting, folds, seed), abs=margin, rel=0)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.word)
@pytest.mark.parametrize("svm_type", SvmType, ids=lambda svm_type: svm_type.word)
@budget(max_examples=6, phases=[Phase.explicit, Phase.generate])
@given(
    sizes=st.tuples(st.integers(3, 14), st.lists(st.integers(1, 12), min_size=1, max_size=3)),
    folds=st.integers(2, 16),
    c=st.sampled_from([0.1, 1.0, 30.0]),
    weight=st.sampled_from([None, 0.2, 7.0]),
    probability=st.booleans(),
    shrinking=st.booleans(),
    seed=st.integers(1, 1000),
)
@example(sizes=(6, [5, 4]), folds=12, c=1.0, weight=7.0, probability=True, shrinking=True, seed=1)  # empty folds
@example(sizes=(12, [1, 9]), folds=4, c=30.0, weight=0.2, probability=True, shrinking=True, seed=2)  # a lone row
@example(sizes=(8, [7]), folds=15, c=1.0, weight=None, probability=False, shrinking=False, seed=3)  # k = n
def test_the_engines_agree_with_the_binding(svm_type, kernel, sizes, folds, c, weight, probability, shrinking, seed):
    data = official.blobs([sizes[0], *sizes[1]], seed=seed)
    weights = ((2, weight),) if weight and svm_type is SvmType.C_SVC else ()
    nu = 0.12 if svm_type is SvmType.NU_SVC else 0.4  # feasible for 1 row against 14
    setting = Svm(svm_type, kernel, 2 + seed % 2, 0.3, seed % 3 / 2, c, nu, 0.05, 1e-3, shrinking, probability)
    setting, folds = setting._replace(weights=weights), min(folds, len(data))
    if (
        svm_type is SvmType.NU_SVC
        and outcomes(data, [setting], folds, "native", seed=seed)[0].verdict.status is Status.FAILED
    ):
        assert outcomes(data, [setting], folds, "folds", seed=seed)[0].verdict.status is Status.FAILED
        assert kernel is not Kernel.RBF  # which separates any rows, so that no ν is too small
    else:
        assert_all_agree(data, setting, folds, seed)


def test_the_sigmoid_diagonal_is_rounded_as_in_libsvm():
    """The problem is not convex, so the diagonal's last bit can lead to another optimum."""
    setting = Svm(SvmType.NU_SVR, Kernel.SIGMOID, gamma=0.3, c=30.0, nu=0.4, shrinking=False)
    assert_all_agree(official.blobs([3, 8], seed=3), setting, 8, seed=3)


@pytest.mark.parametrize("svm_type", SvmType, ids=lambda svm_type: svm_type.word)
def test_a_users_precomputed_kernel_predicts_as_its_features_do(svm_type):
    random = np.random.RandomState(0)
    table, labels = random.randint(-3, 4, (30, 40)), random.randint(1, 4, 30)
    data, setting = official.dataset(labels, table), Svm(svm_type, Kernel.LINEAR, nu=0.3)
    values = np.column_stack((np.arange(1.0, 31), table @ table.T)).ravel()
    kernel = data.with_entries(np.full(30, 31), np.tile(np.arange(31, dtype=np.int32), 30), values)
    for engine in ("native", "folds"):
        found = predictions(kernel, setting._replace(kernel=Kernel.PRECOMPUTED), 4, engine)
        assert found.tolist() == official.cross_validate(data, setting, 4).tolist()


@pytest.mark.parametrize("kernel", [Kernel.LINEAR, Kernel.RBF], ids=lambda kernel: kernel.word)
@pytest.mark.parametrize("svm_type", [SvmType.C_SVC, SvmType.EPSILON_SVR], ids=lambda svm_type: svm_type.word)
@pytest.mark.parametrize("highest", [10**5, 2**31 - 2])
def test_wide_sparse_rows_agree(svm_type, kernel, highest):
    """Three features that every row has, and some 14,000 that few have."""
    random, rows = np.random.RandomState(0), 400
    labels, rare = random.randint(0, 2, rows), np.unique(random.randint(4, highest, 30_000))
    indices = np.array([[1, 2, 3, *np.sort(random.choice(rare, 50, replace=False))] for _ in range(rows)], np.int32)
    values = random.uniform(0, 0.3, indices.shape)
    values[:, 0] += labels / 5
    heads = labels.astype(float), np.full(rows, np.nan), np.arange(rows)
    data = Dataset("wide", *heads, np.full(rows, 53), indices.ravel(), values.ravel())
    assert_all_agree(data, Svm(svm_type, kernel, gamma=0.5), 3, margin=2e-3)


@pytest.mark.parametrize("svm_type", [SvmType.C_SVC, SvmType.EPSILON_SVR], ids=lambda svm_type: svm_type.word)
@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("offset", [1e2, 1e3, 1e5, 1e7])
def test_features_with_a_large_offset_agree(svm_type, whole, offset):
    random = np.random.RandomState(0)
    table = 2 * random.normal(size=(90, 3))
    data = official.dataset(table[:, 0] + random.normal(size=90) > 0, offset + (table.round() if whole else table))
    assert_all_agree(data, Svm(svm_type, gamma=0.25), 3, margin=1e-6)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.word)
def test_matrices_of_many_tiles_agree(kernel):
    data, setting = official.blobs([400, 350, 351], features=50, spread=3), Svm(kernel=kernel, gamma=0.01, c=0.01)
    setting = setting._replace(c=0.01 if kernel is Kernel.LINEAR else 1.0)
    [found] = outcomes(data, [setting], 2, "folds", ONE_CORE._replace(cores=2))
    assert in_file_order(found).tolist() == official.cross_validate(data, setting, 2).tolist()
