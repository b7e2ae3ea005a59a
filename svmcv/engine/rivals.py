"""The scikit-learn models that `compare` sets beside LIBSVM, with their default settings."""

import importlib
import warnings
from typing import Any

import numpy as np

from svmcv.dataset.rows import Dataset
from svmcv.engine.solve import class_weights
from svmcv.engine.tasks import Answer, Task
from svmcv.settings import Kernel, Setting, SvmType

# The module, the classifier, and its counterpart for regression.
_ESTIMATORS = {
    "logistic-regression": ("linear_model", "LogisticRegression", None),
    "ridge-regression": ("linear_model", None, "Ridge"),
    "nearest-neighbours": ("neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "decision-tree": ("tree", "DecisionTreeClassifier", "DecisionTreeRegressor"),
    "naive-bayes": ("naive_bayes", "GaussianNB", None),
    "random-forest": ("ensemble", "RandomForestClassifier", "RandomForestRegressor"),
}
NAMES = tuple(_ESTIMATORS)


def rival_names(setting: Setting) -> list[str]:
    """The models that answer the same question as this setting."""
    if setting.svm_type is SvmType.ONE_CLASS or setting.kernel is Kernel.PRECOMPUTED:
        return []
    return [name for name, row in _ESTIMATORS.items() if row[1 + setting.svm_type.regresses]]


def estimator_class(setting: Setting) -> Any:
    row = _ESTIMATORS[str(setting.rival)]
    return getattr(importlib.import_module(f"sklearn.{row[0]}"), str(row[1 + setting.svm_type.regresses]))


def run_rival(task: Task, data: Dataset) -> Answer:
    import sklearn
    from scipy import sparse

    positions, shape = data.used.positions(data.indices), (len(data), max(len(data.used), 1))
    table = sparse.csr_matrix((data.values, positions, data.starts), shape)
    if shape[0] * shape[1] <= max(10 * len(data.values), 1 << 20):
        table = table.toarray()
    predictions, decisions = [np.zeros(0)], [np.zeros(0)]
    with warnings.catch_warnings(action="ignore"), sklearn.config_context(working_memory=32):
        for fold in task.folds:
            if len(test := task.partition.test(fold)):
                train = task.partition.train(fold)
                model = _fit(task, table[train], data.labels[train])
                predictions.append(model.predict(table[test]))
                if task.positive is not None:
                    decisions.append(_decisions(model, table[test], task.positive))
    return Answer.of(task, predictions, decisions)


def _decisions(model: Any, table: Any, positive: float) -> Any:
    """The log-odds of the positive class, which unlike a shifted probability keep the order of tiny values."""
    if len(model.classes_) != 2:
        return np.full(table.shape[0], np.nan)
    if hasattr(model, "decision_function"):
        return model.decision_function(table) * (1 if model.classes_[1] == positive else -1)
    chance = model.predict_proba(table)[:, model.classes_.tolist().index(positive)]
    return np.log(chance) - np.log1p(-chance)


def _fit(task: Task, table: Any, labels: Any) -> Any:
    from sklearn.naive_bayes import BernoulliNB
    from sklearn.utils.validation import has_fit_parameter

    setting = task.setting
    # Gaussian naive Bayes would make wide sparse rows dense.
    wide = setting.rival == "naive-bayes" and not isinstance(table, np.ndarray)
    model = BernoulliNB() if wide else estimator_class(setting)()
    wishes = {"random_state": task.partition.seed, "n_neighbors": min(5, len(labels))}
    if setting.rival == "logistic-regression":
        wishes["max_iter"] = 1000
    model.set_params(**{key: value for key, value in wishes.items() if key in model.get_params()})
    if (setting.weights or setting.balanced) and has_fit_parameter(model, "sample_weight"):
        weights = class_weights(setting, labels)
        return model.fit(table, labels, sample_weight=[weights[label] for label in labels.tolist()])
    return model.fit(table, labels)
