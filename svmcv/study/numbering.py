"""Holds new rows' feature indices against the training file's."""

from collections.abc import Iterator

from svmcv.dataset.rows import Dataset
from svmcv.errors import DataError
from svmcv.study.notes import Code, Note


class Numbering:
    """A file that counts features from 0, read with a model that counts from 1, scores plausibly and wrongly.

    That can be told when both ends of the numbering have moved the same way.
    """

    def __init__(self, trained: tuple[int, int], *, trusted: bool) -> None:
        self._trained, self._trusted = trained, trusted
        self.span = (1, 0)

    def add(self, block: Dataset) -> None:
        self.span = min(self.span[0], block.span[0]), max(self.span[1], block.span[1])
        (first, last), (trained_first, trained_last) = self.span, self._trained
        lower = first < trained_first and last < trained_last
        higher = first > trained_first and last == trained_last + 1
        if (lower or higher) and not self._trusted:
            raise DataError(
                f"{block.name}: its indices run from {first} to {last}, but the training file's from "
                f"{trained_first} to {trained_last}: one is zero-based and the other one-based. Write both the "
                "same way (scikit-learn: zero_based=False). If they do match, add --trust-indices."
            )

    def notes(self, *, dropped: bool) -> Iterator[Note]:
        (first, last), (trained_first, trained_last) = self.span, self._trained
        if last > trained_last or first < trained_first:
            index = last if last > trained_last else first
            fate = "are dropped, as svm-scale drops them" if dropped else "count as 0 in the model, as in LIBSVM"
            yield Note(
                Code.UNSEEN_FEATURES,
                f"Feature {index} is new, or did not vary in training. Such features {fate}. "
                "Check that both files number their features alike.",
            )
