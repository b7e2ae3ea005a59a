"""Holds new rows' feature indices against the training file's."""

from collections.abc import Collection, Iterator

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.errors import DataError
from svmcv.formats.model import Model
from svmcv.formats.svmlight.faults import WEIGHTED_LABEL
from svmcv.notes.note import Code, Note
from svmcv.recipe.scaler import FittedScaler
from svmcv.settings import Kernel

_SAMPLE_ROWS = 2000
_FEWEST_FEATURES = 10  # with fewer in use, rows can fit their neighbours' features by chance
_BETTER_FIT = 1.5
_UNLIKELY = 1e-4
_SAME_BASE = "one is zero-based and the other one-based. Write both the same way (scikit-learn: zero_based=False)"
_OVERRULE = "If the indices are right, add --trust-indices."


class Numbering:
    """Refuses new rows whose indices mean something else than in training, since they score plausibly and wrongly.

    `trained` is the training file's first and highest index. `examples` are training rows, where some are known.
    """

    def __init__(
        self,
        trained: tuple[int, int],
        *,
        trusted: bool,
        examples: Dataset | None = None,
        classes: Collection[float] = (),
        remark: str = "",
    ) -> None:
        self._trained = trained
        self._trusted = trusted
        self._classes = classes
        self._remark = remark
        self._examples = examples
        self.span = (1, 0)

    @classmethod
    def of_model(cls, model: Model, *, trusted: bool) -> "Numbering":
        trusted = trusted or model.svm.kernel is Kernel.PRECOMPUTED or bool(model.schema.columns)
        examples = None if trusted else _training_rows(model)
        return cls(model.known_span, trusted=trusted, examples=examples, classes=model.solution.labels.tolist())

    @classmethod
    def of_ranges(cls, scaling: FittedScaler, *, trusted: bool) -> "Numbering":
        span = int(scaling.indices.min(initial=1)), int(scaling.indices.max(initial=0))
        remark = " svm-scale saves no range for index 0, so save those of zero-based rows with `svmcv scale -s`."
        return cls(span, trusted=trusted, remark=remark)

    def add(self, block: Dataset) -> None:
        self.span = min(self.span[0], block.span[0]), max(self.span[1], block.span[1])
        if self._trusted:
            return
        if self._examples:
            self._compare(_sample(block), _sample(self._examples))
            self._examples = None  # the first block is enough
        (first, last), (trained_first, trained_last) = self.span, self._trained
        if first < trained_first or (first > trained_first and last == trained_last + 1):
            raise DataError(
                f"{block.name}: its indices run from {first} to {last}, but the training file's from "
                f"{trained_first} to {trained_last}: {_SAME_BASE}.{self._remark} {_OVERRULE}"
            )

    def _compare(self, rows: Dataset, examples: Dataset) -> None:
        if _start_with_classes(rows, examples, self._classes):
            token = f"{rows.indices[np.isin(rows.indices, list(self._classes))][0]}:..."
            raise DataError(f"{rows.name}, line {rows.lines[0]}: '{token}': {WEIGHTED_LABEL} {_OVERRULE}")
        if len(rows.used) >= _FEWEST_FEATURES:
            lower, same, higher = (_familiarity(rows, examples, shift) for shift in (-1, 0, 1))
            if max(lower, higher) > _BETTER_FIT * same + _FEWEST_FEATURES:
                raise DataError(
                    f"{rows.name}: its features match the training file's far better with every index "
                    f"{'lowered' if lower > higher else 'raised'} by 1: {_SAME_BASE}. {_OVERRULE}"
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


def _training_rows(model: Model) -> Dataset | None:
    """Some support vectors, with entries only where the training file had them. None if the recipe hides that."""
    vectors = _sample(model.vectors)
    steps = model.recipe.for_features.steps
    if not steps:
        return vectors
    if not isinstance(steps[0], FittedScaler) or not len(vectors):
        return None
    empty_row = vectors.take(slice(0, 1)).with_entries(np.zeros(1, np.int64), vectors.indices[:0], vectors.values[:0])
    scaled_zeros = model.recipe.apply(empty_row)
    # A feature that is absent there has the position -1, which picks the appended 0.
    zeros = np.append(scaled_zeros.values, 0)[scaled_zeros.used.positions(vectors.indices)]
    kept = np.flatnonzero(~np.isclose(vectors.values, zeros))
    return vectors.with_entries(
        np.diff(np.searchsorted(kept, vectors.starts)), vectors.indices[kept], vectors.values[kept]
    )


def _sample(data: Dataset) -> Dataset:
    return data.take(np.arange(0, len(data), 1 + len(data) // _SAMPLE_ROWS))


def _start_with_classes(rows: Dataset, examples: Dataset, classes: Collection[float]) -> bool:
    """Whether every row lacks a label but has a class's number as an index, which few training rows have."""

    def share(data: Dataset) -> float:
        return len(np.unique(data.owners()[np.isin(data.indices, list(classes))])) / len(data)

    unlabelled = rows.ids is None and bool(np.isnan(rows.labels).all())
    return unlabelled and len(rows) > 1 and share(rows) == 1 and share(examples) ** len(rows) < _UNLIKELY


def _familiarity(rows: Dataset, examples: Dataset, shift: int) -> float:
    """The sum, over the rows' entries, of the share of training rows that have the feature at index + `shift`."""
    used = examples.used
    shares = np.bincount(used.positions(examples.indices), minlength=len(used)) / len(examples)
    positions = used.positions(np.maximum(rows.indices.astype(np.int64) + shift, 0))
    return float(shares[positions[positions >= 0]].sum())
