"""PATH WORK: a grid on the column `text` of a CSV file, with TF-IDF inside the folds, on every core."""

import sys

import pandas
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from . import CACHE_MB, CORES, Work
from .common import splitter

if __name__ == "__main__":
    table, work = pandas.read_csv(sys.argv[1]), Work.loads(sys.argv[2])
    model = make_pipeline(TfidfVectorizer(), SVC(kernel="linear" if work.linear else "rbf", cache_size=CACHE_MB))
    grid = {"svc__C": work.costs, "svc__gamma": work.gammas}
    search = GridSearchCV(model, grid, cv=splitter(work.folds), n_jobs=CORES, refit=False)
    print(search.fit(table["text"], table["label"]).best_score_)
