"""PATH [nested] [scale] [select]: GridSearchCV on every core, over a pipeline, alone or inside outer folds."""

import sys

from sklearn.model_selection import GridSearchCV, cross_val_score

from . import CORES, Work
from .common import load, pipeline, splitter

if __name__ == "__main__":
    rows, labels = load(sys.argv[1])
    work, nested = Work(), "nested" in sys.argv
    model, folds = pipeline(scale="scale" in sys.argv, select="select" in sys.argv), splitter(work.folds)
    prefix = "svc__" if hasattr(model, "steps") else ""
    grid = {f"{prefix}C": work.costs, f"{prefix}gamma": work.gammas}
    search = GridSearchCV(model, grid, cv=folds, n_jobs=CORES, refit=nested)
    print(cross_val_score(search, rows, labels, cv=folds).mean() if nested else search.fit(rows, labels).best_score_)
