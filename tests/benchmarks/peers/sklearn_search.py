"""PATH nested|scale: GridSearchCV on every core, inside outer folds or over a scaling pipeline."""

import sys

from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from . import CACHE_MB, CORES, Work
from .common import load, splitter

if __name__ == "__main__":
    rows, labels = load(sys.argv[1])
    work, model = Work(), SVC(cache_size=CACHE_MB)
    folds = splitter(work.folds)
    if sys.argv[2] == "nested":
        search = GridSearchCV(model, {"C": work.costs, "gamma": work.gammas}, cv=folds, n_jobs=CORES)
        print(cross_val_score(search, rows, labels, cv=folds).mean())
    else:
        pipeline = Pipeline([("scale", MinMaxScaler((-1, 1))), ("svm", model)])
        grid = {"svm__C": work.costs, "svm__gamma": work.gammas}
        print(GridSearchCV(pipeline, grid, cv=folds, n_jobs=CORES, refit=False).fit(rows, labels).best_score_)
