"""A threshold, which decides between two classes in place of the learner's own rule."""

from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Floats
from svmcv.learners.learner import Details, Predictions
from svmcv.words import number_text


class Threshold(NamedTuple):
    """A row is `positive` if its decision value for that class, or its probability, is above `value`."""

    value: float | None  # None until it has been tuned
    positive: float
    negative: float
    of_probability: bool

    @property
    def neutral(self) -> float:
        """The value at which it agrees with the learner."""
        return 0.5 if self.of_probability else 0.0

    @property
    def details(self) -> Details:
        """What it needs beside the predicted labels."""
        return Details((self.positive,), tuple(sorted((self.positive, self.negative))) if self.of_probability else ())

    @property
    def text(self) -> str:
        """The threshold as --threshold takes it."""
        return "tune" if self.value is None else number_text(self.value)

    def readings(self, predictions: Predictions) -> Floats:
        """What it compares with its value. A model that has seen only one class gives NaN or a certainty."""
        if self.of_probability:
            return predictions.probabilities[:, int(self.positive > self.negative)]
        return predictions.decisions[:, 0]

    def apply(self, predictions: Predictions) -> Predictions:
        if self.value is None or not len(predictions.labels):
            return predictions
        readings = self.readings(predictions)
        decided = np.where(readings > self.value, self.positive, self.negative)
        return predictions._replace(labels=np.where(np.isnan(readings), predictions.labels, decided))
