"""PATH LABEL: the default grid on a CSV file, with filling, encoding and scaling inside the folds, on every core."""

import sys

import pandas
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC

from . import CACHE_MB, CORES, Work
from .common import splitter

if __name__ == "__main__":
    table, work = pandas.read_csv(sys.argv[1]).drop(columns="id", errors="ignore"), Work()
    labels, numbers = table.pop(sys.argv[2]), table.select_dtypes("number").columns
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    model = make_pipeline(columns, MinMaxScaler((-1, 1)), SVC(cache_size=CACHE_MB))
    grid = {"svc__C": work.costs, "svc__gamma": work.gammas}
    print(GridSearchCV(model, grid, cv=splitter(work.folds), n_jobs=CORES, refit=False).fit(table, labels).best_score_)
