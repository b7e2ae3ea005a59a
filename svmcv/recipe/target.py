"""The step that standardises a regression's target, so that C and ε mean the same in any units."""

from dataclasses import dataclass

import numpy as np

from svmcv.data.dataset import Dataset, Floats
from svmcv.recipe.step import Fitted, Step


class ScaleTarget(Step):
    key = "scale_target"
    changes_features = False
    reads_labels = True

    def fit(self, rows: Dataset) -> "TargetScaling":
        return TargetScaling(self, np.array([rows.labels.mean(), rows.labels.std() or 1.0]))

    def describe(self) -> str:
        return "target standardised"

    def options(self) -> list[str]:
        return ["--scale-target"]


@dataclass(eq=False, repr=False)
class TargetScaling(Fitted):
    moments: Floats  # the mean and the standard deviation

    def targets(self, labels: Floats) -> Floats:
        mean, deviation = self.moments.tolist()
        return np.asarray((labels - mean) / deviation)

    def restore(self, predictions: Floats) -> Floats:
        mean, deviation = self.moments.tolist()
        return np.asarray(predictions * deviation + mean)


CLASSES = ScaleTarget, TargetScaling
