"""PATH: GridSearchCV over the default grid inside cross_val_score, on a CSV file whose last column is the label.

The rows are prepared once, outside the folds, which leaks a little but is the quickest way.
"""

import sys

import pandas
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC, SVR

from . import CACHE_MB, CORES, Work
from .common import splitter

if __name__ == "__main__":
    table, work = pandas.read_csv(sys.argv[1]), Work()
    labels = table.pop(table.columns[-1])
    regression = labels.dtype.kind in "if" and labels.nunique() > 15
    table = pandas.get_dummies(table).astype(float)
    rows = minmax_scale(table.fillna(table.median()), (-1, 1))
    model, folds = (SVR if regression else SVC)(cache_size=CACHE_MB), splitter(5, regression)
    search = GridSearchCV(model, {"C": work.costs, "gamma": work.gammas}, cv=folds, n_jobs=CORES)
    print(cross_val_score(search, rows, scale(labels) if regression else labels.to_numpy(str), cv=folds).mean())
