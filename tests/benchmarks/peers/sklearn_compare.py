"""PATH: the default models of `svmcv compare`, each on a 25% hold-out and on five folds."""

import sys

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from .common import load, on_every_core, splitter

MODELS = {
    "random forest": RandomForestClassifier(random_state=1),
    "rbf": SVC(gamma="auto"),
    "linear": SVC(kernel="linear"),
    "logistic regression": LogisticRegression(max_iter=1000),
    "nearest neighbours": KNeighborsClassifier(),
    "decision tree": DecisionTreeClassifier(random_state=1),
    "naive Bayes": GaussianNB(),
}

if __name__ == "__main__":
    rows, labels = load(sys.argv[1])
    holdout = StratifiedShuffleSplit(1, test_size=0.25, random_state=1)
    splits = [*holdout.split(rows, labels), *splitter(5).split(rows, labels)]

    def score(name: str, split: int) -> float:
        train, test = splits[split]
        return float(MODELS[name].fit(rows[train], labels[train]).score(rows[test], labels[test]))

    scores = on_every_core(score, [(name, split) for name in MODELS for split in range(len(splits))])
    for name, (held_out, *folds) in zip(MODELS, np.reshape(scores, (len(MODELS), -1)), strict=True):
        print(name, held_out, np.mean(folds), np.std(folds, ddof=1))
