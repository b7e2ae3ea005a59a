"""Which columns a model relies on: how much worse it scores on held-out rows once a column's values are shuffled."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Dataset, Floats, Ints, ranks_within_classes
from svmcv.engine.outcome import TestedFold
from svmcv.formats.model import Model
from svmcv.kernels.products import strips
from svmcv.learners.learner import Predictions
from svmcv.models.apply import Applier
from svmcv.scoring.assessment import assess
from svmcv.scoring.scorer import Scorer
from svmcv.study.study import Study

MAX_COLUMNS = 300  # among more, each column has too many stand-ins for its loss to mean much
_PREDICTIONS = 50_000  # for all columns together
_MOST_ROWS = 1000
_CELLS_AT_A_TIME = 1 << 20
_FEWEST_OF_A_CLASS = 30


class Importance(NamedTuple):
    column: str | int  # a table's by its name, and an svmlight file's by its index
    loss: float  # in the metric's units


def rank_columns(study: Study, scorer: Scorer, held_out: Iterator[tuple[Model, Dataset]]) -> list[Importance]:
    """The largest loss first. `held_out` makes models, each with rows that it has not seen, until there are enough."""
    data = study.data
    indices = data.used.indices
    if len(indices) > MAX_COLUMNS:
        return []
    random = np.random.default_rng(study.experiment.resampling.seed)
    wanted = min(_PREDICTIONS // len(indices), _MOST_ROWS)
    folds: list[list[TestedFold]] = [[] for _ in range(1 + len(indices))]  # as they are, then by shuffled column
    while wanted > 0 and (pair := next(held_out, None)):
        model, rows = pair
        rows = rows.take(_sample(rows.labels, wanted, random, classifies=model.svm.classifies))
        wanted -= len(rows)
        study.engine.close()  # the workers that trained the model make room for applying it
        applier = Applier(model, study.machine, all_pairs=scorer.details.needs_all_pairs)
        parts = (
            applier.predict_for_scoring(copies, scorer.details, study.progress)
            for copies in _with_each_shuffled(rows, indices, random)
        )
        found = Predictions.join(list(parts))
        for own, copy in zip(folds, strips(len(found.labels), len(rows)), strict=True):
            own.append(TestedFold(1, len(own) + 1, 0, np.arange(len(rows)), rows.labels, found.take(copy)))
    whole, *shuffled = (assess(own, scorer).scores().score for own in folds)
    if whole is None:
        return []
    names = [column.name for column in data.schema.columns] or indices.tolist()
    losses = [
        Importance(name, score - whole if scorer.metric.minimised else whole - score)
        for name, score in zip(names, shuffled, strict=True)
        if score is not None
    ]
    return sorted(losses, key=lambda each: -each.loss)


def _sample(labels: Floats, size: int, random: np.random.Generator, *, classifies: bool) -> Ints:
    """About `size` rows, and more where a class would have too few."""
    rows = random.permutation(len(labels))
    is_taken = np.arange(len(rows)) < size
    if classifies:
        is_taken |= ranks_within_classes(labels[rows]) < min(_FEWEST_OF_A_CLASS, size // len(np.unique(labels)))
    return rows[is_taken]


def _with_each_shuffled(rows: Dataset, indices: Ints, random: np.random.Generator) -> Iterator[Dataset]:
    """Copies of the rows, several at a time: one as it is, and then one with each of these features shuffled."""
    table = np.zeros((len(rows), len(indices)))
    known = np.isin(rows.indices, indices)
    table[rows.owners()[known], np.searchsorted(indices, rows.indices[known])] = rows.values[known]
    for some in strips(1 + len(indices), 1 + _CELLS_AT_A_TIME // table.size):
        places = range(-1, len(indices))[some]
        copies = np.tile(table, (len(places), 1, 1))
        for copy, place in zip(copies, places, strict=True):
            if place >= 0:
                random.shuffle(copy[:, place])
        values = copies.reshape(-1, len(indices))
        kept = (values != 0) | bool(rows.schema.columns)  # svmlight rows stay sparse
        repeated = rows.take(np.tile(np.arange(len(rows)), len(places)))
        yield repeated.with_entries(kept.sum(axis=1), indices.astype(np.int32)[kept.nonzero()[1]], values[kept])
