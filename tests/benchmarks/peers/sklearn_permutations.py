"""PATH [scale] [select]: permutation_test_score with 200 shuffles and five folds, on every core."""

import sys

from sklearn.model_selection import permutation_test_score

from . import CORES
from .common import load, pipeline, splitter

if __name__ == "__main__":
    rows, labels = load(sys.argv[1])
    model = pipeline(scale="scale" in sys.argv, select="select" in sys.argv)
    print(permutation_test_score(model, rows, labels, cv=splitter(5), n_permutations=200, n_jobs=CORES)[2])
