"""Leave-one-out gives the native call's predictions, with fewer trainings."""

import pytest
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import Kernel
from tests import official
from tests.engine.running import ONE_CORE, predictions
from tests.samples import blobs, read_dataset, write_rows
from tests.support import CANCER, IRIS, predicted


@pytest.mark.parametrize(("path", "cores"), [(CANCER, 1), (IRIS, 2)], ids=["two classes", "three classes"])
def test_most_trainings_are_skipped(calls, path, cores):
    data, setting = read_dataset(str(path), 1 << 30), Svm(c=8.0, gamma=0.25)
    native = predictions(data, setting, len(data), "native")
    assert [call["nr_fold"] for call in calls.take()] == [len(data)]
    assert predictions(data, setting, len(data), machine=ONE_CORE._replace(cores=cores)).tolist() == native.tolist()
    assert 0 < len(calls.take()) < len(data) / 2


@budget(max_examples=80)
@given(
    sizes=st.lists(st.integers(1, 14), min_size=2, max_size=4).filter(lambda sizes: max(sizes) > 1),
    kernel=st.sampled_from([Kernel.LINEAR, Kernel.POLYNOMIAL, Kernel.RBF, Kernel.SIGMOID]),
    c=st.sampled_from([2.0**-7, 0.25, 1.0, 8.0, 256.0]),
    gamma=st.sampled_from([0.01, 0.5, 8.0]),
    weight=st.sampled_from([1.0, 0.1, 6.0]),
    seed=st.integers(1, 1000),
)
def test_skipping_never_changes_a_prediction(sizes, kernel, c, gamma, weight, seed):
    data = official.blobs(sizes, features=3, seed=seed)
    setting = Svm(kernel=kernel, degree=2, gamma=gamma, c=c, weights=((1, weight),))
    assert predictions(data, setting, len(data)).tolist() == official.cross_validate(data, setting, len(data)).tolist()


@pytest.mark.parametrize("kernel", [Kernel.LINEAR, Kernel.POLYNOMIAL])
@pytest.mark.parametrize("offset", [10.0, 100.0, 1000.0, 2000.0, 5000.0])
def test_skipping_changes_no_prediction_far_from_zero_where_float32_rounds(kernel, offset):
    """Proofs that ignored rounding would be wrong at 2000 with seed 8. On some other seeds LIBSVM takes seconds."""
    for seed in (1, 2, 3, 4, 5, 6, 8):
        data = official.blobs([5, 12], features=3, seed=seed)
        data = data.with_entries(data.sizes, data.indices, offset + data.values)
        setting = Svm(kernel=kernel, degree=1, gamma=0.5)
        expected = official.cross_validate(data, setting, len(data))
        assert predictions(data, setting, len(data)).tolist() == expected.tolist()


def test_skipped_folds_have_the_decision_values_of_their_own_training(tmp_path, calls):
    x, y = blobs((40, 30), apart=2)
    rows = predicted(tmp_path, "cv", write_rows(tmp_path / "rows", x, y), "--loo", "-j", 1)[1]
    assert len(calls.take()) < 40
    expected = cross_val_predict(SVC(gamma=1 / 3, tol=1e-6), x, y, cv=LeaveOneOut(), method="decision_function")
    assert rows["decision"] == pytest.approx(expected, abs=3e-3)
