"""What the scikit-learn scripts share, each part chosen to make them fast."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import sklearn
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from . import CACHE_MB, CORES, SELECTED

DENSE_FROM = 0.03  # the share of non-zeros from which dense rows are used

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
_function: Callable[..., Any]


def load(path: str) -> tuple[Any, Any]:
    rows, labels = load_svmlight_file(path)
    if rows.nnz >= DENSE_FROM * rows.shape[0] * rows.shape[1]:
        return rows.toarray(), labels
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows, labels


def splitter(folds: int, regression: bool = False) -> Any:
    return (KFold if regression else StratifiedKFold)(folds, shuffle=True, random_state=1)


def pipeline(*, scale: bool, select: bool) -> Any:
    """An SVM with svmcv's defaults, after the steps that are asked for."""
    from sklearn.svm import SVC

    model = SVC(gamma="auto", cache_size=CACHE_MB)
    if not (scale or select):
        return model
    from sklearn.feature_selection import SelectKBest
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    steps = [(select, SelectKBest(k=SELECTED)), (scale, MinMaxScaler((-1, 1)))]
    return make_pipeline(*(step for wanted, step in steps if wanted), model)


def on_every_core(function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Forked workers inherit the function and its data: nothing is imported again or copied."""
    global _function
    _function = function
    context = multiprocessing.get_context("fork")
    with threadpool_limits(1), ProcessPoolExecutor(min(CORES, len(tasks)), context) as pool:
        return list(pool.map(_call, tasks))


def _call(task: tuple[Any, ...]) -> Any:
    return _function(*task)
