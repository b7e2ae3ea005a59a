"""PATH WORK PEER: cross-validate every cell in forked workers: scikit-learn, intelex, or hand-tuned.

The hand-tuned peer precomputes its kernels, and slices each training block once for all values of C.
"""

import sys
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, linear_kernel

from . import CACHE_MB, CORES, Work
from .common import load, on_every_core, splitter


def main(path: str, work: Work, peer: str) -> None:
    rows, labels = load(path)
    splits = list(splitter(work.folds, work.regression).split(rows, labels))
    tasks = [(gamma, fold) for gamma in work.gammas for fold in range(work.folds)]
    svm = import_module("sklearnex.svm" if peer == "intelex" else "sklearn.svm")
    options = {"kernel": "linear" if work.linear else "rbf", "cache_size": CACHE_MB}
    if peer == "intelex":
        options["n_jobs"] = max(1, CORES // len(tasks))

    @lru_cache(1)
    def kernel(gamma: float) -> Any:
        if work.linear:
            return products
        matrix = np.multiply(products, -gamma, out=products if len(work.gammas) == 1 else None)
        return np.exp(matrix, out=matrix)

    if peer == "hand-tuned":
        options["kernel"] = "precomputed"
        products = linear_kernel(rows) if work.linear else euclidean_distances(rows, squared=True)
        kernel(work.gammas[0])  # before the fork, so that the workers share it

    def totals(gamma: float, fold: int) -> list[float]:
        """For each C, the fold's correct rows or its squared error."""
        train, test = splits[fold]
        seen, unseen = (
            kernel(gamma)[np.ix_(part, train)] if peer == "hand-tuned" else rows[part] for part in (train, test)
        )
        sums = []
        for cost in work.costs:
            model = (svm.SVR if work.regression else svm.SVC)(C=cost, gamma=gamma, **options)
            errors = model.fit(seen, labels[train]).predict(unseen) - labels[test]
            sums.append(np.sum(errors**2 if work.regression else errors == 0))
        return sums

    by_fold = np.reshape(on_every_core(totals, tasks), (len(work.gammas), work.folds, -1))
    scores = by_fold.sum(axis=1) / len(labels)
    print(scores.min() if work.regression else scores.max())


if __name__ == "__main__":
    main(sys.argv[1], Work.loads(sys.argv[2]), sys.argv[3])
