"""The step that turns each column of free text into a sparse feature for each word (TF-IDF).

A word that stands c times in a row's text, and in d of the n training rows, has the weight

    (1 + ln c) × (1 + ln((1 + n) / (1 + d)))

and each text's weights are then divided by their Euclidean length. Words that training did not see are passed over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcv.data.corpus import WordCounts
from svmcv.data.dataset import Dataset, Floats, Ints, spans
from svmcv.data.schema import ColumnType, Schema
from svmcv.recipe.step import FeatureNames, Fitted, Step

MAX_WORDS = 100_000  # for each column; the commonest are kept
_TYPICAL_WORDS = 100
_WORD_BYTES = 500  # measured: a word's string and place in a dictionary, and the arrays that `apply` passes through

_Entries = tuple[Ints, Ints, Floats]  # each one's row, index and value


class TfIdf(Step):
    key = "tfidf"

    def fit(self, rows: Dataset) -> "WordWeighting":
        vocabularies, weights = [], []
        for _, counted, _, entries in _text_columns(rows):
            rows_with = np.bincount(counted.words[entries], minlength=len(counted.spellings))
            seen = np.array(sorted(np.flatnonzero(rows_with).tolist(), key=counted.spellings.__getitem__), np.intp)
            kept = seen[np.sort(np.argsort(-rows_with[seen], kind="stable")[:MAX_WORDS])]
            vocabularies.append(" ".join(map(counted.spellings.__getitem__, kept.tolist())))
            weights.append(1 + np.log((1 + len(rows)) / (1 + rows_with[kept])))
        places = rows.places_of(ColumnType.TEXT)
        first = np.array([len(rows.feature_places) + 1])
        return WordWeighting(self, places, first, np.array(vocabularies), np.concatenate(weights))

    def describe(self) -> str:
        return "TF-IDF of words"


@dataclass(eq=False, repr=False)
class WordWeighting(Fitted):
    """The words' features follow all others, column by column and in sorted order."""

    places: Ints  # of the columns of text
    first: Ints  # the index of the first word
    vocabularies: NDArray[Any]  # for each column, its words with spaces between them
    idf: Floats

    @property
    def added_entries(self) -> int:
        return _TYPICAL_WORDS * len(self.places)

    @property
    def working_bytes(self) -> int:
        return _WORD_BYTES * len(self.idf)

    def apply(self, rows: Dataset) -> Dataset:
        others = ~rows.come_from(ColumnType.TEXT, rows.indices)
        parts: list[_Entries] = [(rows.owners()[others], rows.indices[others], rows.values[others])]
        origins = [rows.feature_places]
        before = 0
        for (place, counted, owners, entries), words in zip(_text_columns(rows), self._words(), strict=True):
            positions = _positions(counted, entries, words)
            known = positions >= 0
            owners, positions = owners[known], before + positions[known]
            values = (1 + np.log(counted.counts[entries[known]])) * self.idf[positions]
            values /= np.sqrt(np.bincount(owners, values**2))[owners]
            parts.append((owners, self.first[0] + positions, values))
            origins.append(np.full(len(words), place))
            before += len(words)
        owners, indices, values = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(owners << 32 | indices)
        rows = rows.with_entries(np.bincount(owners, minlength=len(rows)), indices[order], values[order])
        return replace(rows, origins=np.concatenate(origins))

    def rename(self, names: FeatureNames, schema: Schema) -> FeatureNames:
        columns = (schema.columns[place].name for place in self.places.tolist())
        titles = [f"{name}: {word}" for name, words in zip(columns, self._words(), strict=True) for word in words]
        first = int(self.first[0])
        return lambda index: titles[index - first] if index >= first else names(index)

    def _words(self) -> list[dict[str, int]]:
        return _numbered(*self.vocabularies.tolist())


def _text_columns(rows: Dataset) -> Iterator[tuple[int, WordCounts, Ints, Ints]]:
    """For each column of text: its place, its corpus' counts, and for each word of each row the row and its entry."""
    for place in rows.places_of(ColumnType.TEXT).tolist():
        corpus = rows.schema.columns[place].corpus
        assert corpus is not None
        counted = corpus.word_counts
        has_text = (rows.feature_places[rows.indices - 1] == place) & ~np.isnan(rows.values)
        texts = np.searchsorted(counted.keys, rows.values[has_text])
        sizes = counted.starts[texts + 1] - counted.starts[texts]
        yield place, counted, np.repeat(rows.owners()[has_text], sizes), spans(counted.starts[texts], sizes)


def _positions(counted: WordCounts, entries: Ints, vocabulary: dict[str, int]) -> Ints:
    """Where the word of each entry stands in the vocabulary, or -1."""
    words = counted.words[entries]
    used = np.flatnonzero(np.bincount(words))
    positions = np.zeros(len(counted.spellings), np.int64)
    positions[used] = [vocabulary.get(counted.spellings[word], -1) for word in used.tolist()]
    return positions[words]


@lru_cache(maxsize=1)
def _numbered(*vocabularies: str) -> list[dict[str, int]]:
    """Each word's position in its column's vocabulary. These are large, so only the latest recipe's are kept."""
    return [dict(zip(vocabulary.split(), count())) for vocabulary in vocabularies]


CLASSES = TfIdf, WordWeighting
