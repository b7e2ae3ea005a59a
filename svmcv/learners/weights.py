"""Class weights, as -w and --balanced ask for them."""

from collections.abc import Iterable

from svmcv.data.dataset import Floats, count_labels


def class_weights(given: Iterable[tuple[int, float]], balanced: bool, labels: Floats) -> dict[int, float]:
    """The factor for each class of one training set."""
    counts, factors = count_labels(labels), dict(given)
    return {
        int(label): factors.get(int(label), 1) * (len(labels) / (len(counts) * count) if balanced else 1)
        for label, count in counts.items()
    }
