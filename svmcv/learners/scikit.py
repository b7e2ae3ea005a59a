"""The scikit-learn models that `compare` sets beside LIBSVM, with their default settings."""

import importlib
import warnings
from typing import Any, NamedTuple

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.learners.learner import Answer, Details, Mode, Predictions, TrainingJob, failure
from svmcv.learners.weights import class_weights


class _Estimator(NamedTuple):
    module: str
    classifier: str | None
    regressor: str | None


BOOSTING = "gradient-boosting"
_ESTIMATORS = {
    "logistic-regression": _Estimator("linear_model", "LogisticRegression", None),
    "ridge-regression": _Estimator("linear_model", None, "Ridge"),
    "nearest-neighbours": _Estimator("neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "decision-tree": _Estimator("tree", "DecisionTreeClassifier", "DecisionTreeRegressor"),
    "naive-bayes": _Estimator("naive_bayes", "GaussianNB", None),
    "random-forest": _Estimator("ensemble", "RandomForestClassifier", "RandomForestRegressor"),
    BOOSTING: _Estimator("ensemble", "HistGradientBoostingClassifier", "HistGradientBoostingRegressor"),
}
NAMES = tuple(_ESTIMATORS)
_LIBRARY_BYTES = 150 << 20
_MOST_DENSE_CELLS = 1 << 24


def names_for(*, classifies: bool) -> list[str]:
    return [name for name, row in _ESTIMATORS.items() if (row.classifier if classifies else row.regressor)]


class ScikitModel(NamedTuple):
    name: str
    classifies: bool
    weights: tuple[tuple[int, float], ...] = ()
    balanced: bool = False

    @property
    def kernel_function(self) -> None:
        return None

    @property
    def reads_class_counts(self) -> str | None:
        return "--balanced" if self.balanced else None

    def describe(self) -> str:
        return self.name

    def native_obstacle(self) -> str:
        return f"the model {self.name}"

    def rung(self) -> None:
        return None

    def trainings(self, mode: Mode) -> int:
        return 1

    def working_bytes(self, rows: int, entries: int, classes: int, features: int) -> int:
        """An estimate for the hungriest of them: a forest's trees, or a linear model's optimiser."""
        return _LIBRARY_BYTES + 100 * entries + 10_000 * rows + 240 * classes * features

    def load(self) -> None:
        self._estimator_class()

    def learn(self, job: TrainingJob) -> Answer:
        import sklearn

        table, parts = job.features().data.compact(), []
        if self.name == BOOSTING and not isinstance(table, np.ndarray):
            if table.shape[0] * table.shape[1] > _MOST_DENSE_CELLS:
                return failure("it needs dense rows, and these are too many or too wide")
            table = table.toarray()
        with warnings.catch_warnings(action="ignore"), sklearn.config_context(working_memory=32):
            for fold in job.folds:
                train = job.partition.train(fold)
                test = job.partition.test(fold)
                if not len(test):
                    continue
                try:
                    model = self._fit(table[train], job.labels[train], job.partition.seed)
                    parts.append(_predictions(model, table[test], job.details))
                except ValueError as error:  # how scikit-learn refuses data, such as a training set of one class
                    return failure(str(error).rstrip("."))
        return Answer(predictions=Predictions.join(parts))

    def _estimator_class(self) -> Any:
        module, classifier, regressor = _ESTIMATORS[self.name]
        return getattr(importlib.import_module(f"sklearn.{module}"), str(classifier if self.classifies else regressor))

    def _fit(self, table: Any, labels: Floats, seed: int) -> Any:
        from sklearn.naive_bayes import BernoulliNB
        from sklearn.utils.validation import has_fit_parameter

        # Gaussian naive Bayes would make wide sparse rows dense.
        wide = self.name == "naive-bayes" and not isinstance(table, np.ndarray)
        model = BernoulliNB() if wide else self._estimator_class()()
        wishes = {"random_state": seed, "n_neighbors": min(5, len(labels))}
        if self.name == "logistic-regression":
            wishes["max_iter"] = 1000
        model.set_params(**{key: value for key, value in wishes.items() if key in model.get_params()})
        if (self.weights or self.balanced) and has_fit_parameter(model, "sample_weight"):
            weights = class_weights(self.weights, self.balanced, labels)
            return model.fit(table, labels, sample_weight=[weights[label] for label in labels.tolist()])
        return model.fit(table, labels)


def _predictions(model: Any, table: Any, details: Details) -> Predictions:
    found = Predictions.of(model.predict(table))
    if not details:
        return found
    if details.probabilities or details.needs_all_pairs:
        found = found._replace(probabilities=model.predict_proba(table))
    if len(details.decisions) == 1 and len(model.classes_) == 2:
        found = found._replace(decisions=_log_odds(model, table, details.decisions[0])[:, None])
    return details.taken_from(found, model.classes_)


def _log_odds(model: Any, table: Any, positive: float) -> Any:
    """The first class's log odds, from those of the positive class, to keep the order of tiny probabilities."""
    if hasattr(model, "decision_function"):
        return -model.decision_function(table)
    place = model.classes_.tolist().index(positive)
    chance = model.predict_proba(table)[:, place]
    return (np.log(chance) - np.log1p(-chance)) * (-1 if place else 1)
