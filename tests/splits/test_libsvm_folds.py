"""The replayed folds are the ones that svm_cross_validation draws."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from svmcv.learners.libsvm.library import libc
from svmcv.learners.libsvm.rand import draws_before, rand_signature, seed_rand, skip_rand, stand_in_for_zero
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import SvmType
from svmcv.splits.libsvm_folds import replay_folds
from tests import official


def replay(labels, folds, seed=1, stratified=True):
    return replay_folds(np.arange(len(labels)), np.asarray(labels, float), folds, seed, stratified=stratified)


def by_hand(data, setting, partition, arrange=lambda rows: rows):
    predictions = np.full(len(data), np.nan)
    for fold in range(partition.folds):
        if len(test := partition.test(fold)):
            training = data.take(arrange(partition.train(fold)))
            predictions[test] = official.train_and_predict(training, data.take(test), setting)
    return predictions


@given(
    labels=st.lists(st.sampled_from([-1, 1, 0, 7]), min_size=4, max_size=30),
    svm_type=st.sampled_from([SvmType.C_SVC, SvmType.ONE_CLASS, SvmType.EPSILON_SVR, SvmType.NU_SVR]),
    folds=st.integers(2, 30),
    seed=st.integers(1, 2**31 - 1),
)
@example(labels=[-1, 1, 1] * 9, svm_type=SvmType.C_SVC, folds=3, seed=1)
@example(labels=[1, -1, 1] * 9, svm_type=SvmType.C_SVC, folds=3, seed=1)
@example(labels=[-1, 1, 2] * 9, svm_type=SvmType.C_SVC, folds=4, seed=1)
@example(labels=[-1, 2, 2] * 9, svm_type=SvmType.C_SVC, folds=4, seed=1)
@example(labels=[-1, 1, 1] * 9, svm_type=SvmType.NU_SVC, folds=3, seed=1)
def test_training_on_the_replayed_folds_gives_the_native_predictions(labels, svm_type, folds, seed):
    assume(len(set(labels)) < len(labels))
    folds = min(folds, len(labels))
    data = official.dataset(labels, np.random.RandomState(seed).normal(size=(len(labels), 3)))
    setting = Svm(svm_type, gamma=1.0, c=100.0, nu=0.4)
    partition = replay(labels, folds, seed, svm_type.classifies)
    assert sorted(partition.order) == list(range(len(labels)))
    assert by_hand(data, setting, partition).tolist() == official.cross_validate(data, setting, folds, seed).tolist()


def test_the_order_of_the_training_rows_moves_regression_predictions():
    data, setting = official.blobs([30, 30]), Svm(SvmType.EPSILON_SVR, gamma=0.5)
    partition = replay(data.labels, 3, stratified=False)
    assert 0 < np.abs(by_hand(data, setting, partition) - by_hand(data, setting, partition, np.sort)).max() < 0.01


@pytest.mark.parametrize(
    ("labels", "folds", "sizes"),
    [
        (list(range(20)) * 6, 5, [20, 20, 20, 20, 40]),
        ([1, 2] * 2, 3, [0, 2, 2]),
        ([1, 2] * 2, 4, [1, 1, 1, 1]),
    ],
)
def test_folds_can_be_uneven_or_empty(labels, folds, sizes):
    assert np.diff(replay(labels, folds).bounds).tolist() == sizes


def test_a_subset_is_split_as_if_it_were_the_whole_file():
    rows, labels = np.arange(3, 63, 2), official.blobs([10, 20]).labels
    assert replay_folds(rows, labels, 4, 9, stratified=True).order.tolist() == rows[replay(labels, 4, 9).order].tolist()


def test_seeds_0_and_1_differ_although_the_c_library_confuses_them():
    data, setting = official.blobs([20, 20]), Svm(SvmType.EPSILON_SVR, gamma=0.5)
    assert np.array_equal(*(official.cross_validate(data, setting, 3, seed) for seed in (0, 1)))
    assert replay(data.labels, 3, 0).order.tolist() != replay(data.labels, 3, 1).order.tolist()


@pytest.mark.parametrize(("rows", "native"), [(46_340, True), (46_341, False)])
def test_folds_whose_bounds_overflow_a_c_int_are_kept_from_the_native_call(rows, native):
    partition = replay(np.arange(rows) % 2, rows)
    assert partition.by_libsvm is native
    assert set(np.diff(partition.bounds)) == {1}


@pytest.mark.parametrize("sizes", [[12, 9], [8, 7, 9], [10, 1, 10, 2]])
def test_the_draws_of_probability_training_are_counted(sizes):
    data = official.blobs(sizes)
    draws = draws_before(replay(data.labels, 3), data.labels)[3]
    official.cross_validate(data, Svm(gamma=0.5, probability=True), 3)
    following = libc().rand()
    seed_rand(1)
    skip_rand(draws)
    assert libc().rand() == following


def test_all_threads_share_one_rand():
    first, second, *_ = rand_signature()
    ctypes.CDLL(None).srand(1)
    with ThreadPoolExecutor(1) as other:
        assert other.submit(libc().rand).result() == first
    assert libc().rand() == second


def test_seed_0_differs_from_every_other_under_macos_which_takes_seeds_modulo_a_prime():
    assert stand_in_for_zero("darwin") % (2**31 - 1) > 2**30
