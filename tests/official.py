"""LIBSVM's official binding, as an oracle that shares no Python with svmcv."""

import ctypes

import numpy as np
from libsvm import svm

from svmcv.data.dataset import Dataset

_SILENCE = svm.PRINT_STRING_FUN(lambda _: None)


def dataset(labels, table):
    table = np.asarray(table, float)
    rows, columns = np.nonzero(table)
    heads = np.asarray(labels, float), np.full(len(table), np.nan), np.arange(1, len(table) + 1)
    sizes = np.bincount(rows, minlength=len(table))
    return Dataset("sample", *heads, sizes, (columns + 1).astype(np.int32), table[rows, columns])


def blobs(sizes, features=4, seed=0, spread=1.0):
    """Overlapping classes 1, 2, 3... with these numbers of rows, in random order."""
    random = np.random.RandomState(seed)
    codes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    table = random.normal(size=(len(sizes), features))[codes] + spread * random.normal(size=(len(codes), features))
    return dataset(codes + 1, table / 2)


def options(setting):
    weights = "".join(f" -w{label} {weight}" for label, weight in setting.weights)
    return (
        f"-s {setting.svm_type:d} -t {setting.kernel:d} -d {setting.degree} -g {setting.gamma!r} -r {setting.coef0} "
        f"-c {setting.c} -n {setting.nu} -p {setting.p} -e {setting.tolerance} -h {setting.shrinking:d} "
        f"-b {setting.probability:d}{weights}"
    )


def features(data):
    parts = map(slice, data.starts[:-1], data.starts[1:])
    return [dict(zip(data.indices[part].tolist(), data.values[part].tolist(), strict=True)) for part in parts]


def arguments(data, setting):
    parameter = svm.svm_parameter(options(setting))
    svm.libsvm.svm_set_print_string_function(_SILENCE)  # after the parameter, which sets its own
    return svm.svm_problem(data.labels.tolist(), features(data)), parameter


def cross_validate(data, setting, folds, seed=1):
    problem, parameter = arguments(data, setting)
    predictions = (ctypes.c_double * len(data))()
    ctypes.CDLL(None).srand(seed)
    svm.libsvm.svm_cross_validation(problem, parameter, folds, predictions)
    return np.array(predictions)


def train_and_predict(training, test, setting):
    problem, parameter = arguments(training, setting)
    model = svm.toPyModel(svm.libsvm.svm_train(problem, parameter))
    return np.array([svm.libsvm.svm_predict(model, svm.gen_svm_nodearray(row)[0]) for row in features(test)])
