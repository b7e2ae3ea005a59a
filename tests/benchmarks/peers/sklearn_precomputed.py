"""PATH WORK: distances once, then for each gamma a kernel matrix and GridSearchCV over C, on every core."""

import sys

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, linear_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, SVR

from . import CACHE_MB, CORES, Work
from .common import load, splitter

if __name__ == "__main__":
    (rows, labels), work = load(sys.argv[1]), Work.loads(sys.argv[2])
    products = linear_kernel(rows) if work.linear else euclidean_distances(rows, squared=True)
    search = GridSearchCV(
        (SVR if work.regression else SVC)(kernel="precomputed", cache_size=CACHE_MB),
        {"C": work.costs},
        scoring="neg_mean_squared_error" if work.regression else "accuracy",
        cv=splitter(work.folds, work.regression),
        n_jobs=CORES,
        refit=False,
    )
    kernels = (products if work.linear else np.exp(-gamma * products) for gamma in work.gammas)
    print(abs(max(search.fit(kernel, labels).best_score_ for kernel in kernels)))
