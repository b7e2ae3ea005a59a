"""Are these labels classes, or quantities?"""

import numpy as np

from svmcv.data.dataset import MAX_INDEX, Dataset, Floats, Mask

MAX_CLASSES = 1000
FEW_CLASSES = 15
_MANY_VALUES = 100
_ROWS_A_CLASS = 4


def unfit_for_classes(labels: Floats) -> Mask:
    """Which labels LIBSVM would mangle as classes: fractions, and numbers beyond 32 bits."""
    return np.asarray((labels != np.trunc(labels)) | (np.abs(labels) > MAX_INDEX))


def can_be_classes(data: Dataset) -> bool:
    """Whether a classifier could be trained on these labels."""
    return not unfit_for_classes(data.labels).any() and len(data.classes) <= MAX_CLASSES


def look_like_classes(data: Dataset) -> bool:
    """Whether they also repeat as classes do. Whole numbers that seldom repeat are counts or amounts."""
    repeating = len(data.classes) <= max(2, len(data) / _ROWS_A_CLASS)
    return bool(data.schema.classes) or (repeating and not unfit_for_classes(data.labels).any())


def are_surely_classes(data: Dataset) -> bool:
    """Whether they have names, or are so few whole numbers that nobody would take them for quantities."""
    few = len(data.classes) <= (FEW_CLASSES if look_like_classes(data) else _ROWS_A_CLASS)
    return bool(data.schema.classes) or (few and can_be_classes(data))


def are_surely_quantities(data: Dataset) -> bool:
    """Whether they cannot be classes, or are so many whole numbers that nobody would take them for classes."""
    return not data.schema.classes and (len(data.classes) > _MANY_VALUES or bool(unfit_for_classes(data.labels).any()))
