"""PATH WORK PEER: one training on all rows, with scikit-learn or intelex."""

import sys
from importlib import import_module

from . import CACHE_MB, CORES, Work
from .common import load

if __name__ == "__main__":
    (rows, labels), work = load(sys.argv[1]), Work.loads(sys.argv[2])
    [(cost, gamma)] = work.cells
    module, more = ("sklearnex.svm", {"n_jobs": CORES}) if sys.argv[3] == "intelex" else ("sklearn.svm", {})
    svm = getattr(import_module(module), "SVR" if work.regression else "SVC")
    print(len(svm(C=cost, gamma=gamma, cache_size=CACHE_MB, **more).fit(rows, labels).support_))
