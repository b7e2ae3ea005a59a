"""The texts behind a column of free text, and the words in them."""

import re
import sys
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Thai, Lao, Myanmar, Khmer, kana and Chinese characters, which are written without spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_VOWEL_SIGNS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # \w lacks these parts of words
_KEY_BYTES = 80  # a text's key, and its places in a dictionary and in the word counts


class WordCounts(NamedTuple):
    """The text with keys[i] has the words numbered words[starts[i]:starts[i + 1]], each `counts` times."""

    keys: NDArray[np.float64]  # ascending
    starts: NDArray[np.int64]
    words: NDArray[np.intc]
    counts: NDArray[np.intc]
    spellings: list[str]  # of each word, by its number


@dataclass(frozen=True)
class Corpus:
    """A column's distinct texts by their keys. A row's value in the table is the key of its text."""

    texts: Mapping[float, str]

    def joined(self, parts: Iterable["Corpus"]) -> "Corpus":
        """A corpus with these texts too. If that adds none it is this one, whose words may be counted already."""
        added = {key: text for part in parts if part is not self for key, text in part.texts.items()}
        return Corpus({**self.texts, **added}) if added else self

    @cached_property
    def nbytes(self) -> int:
        """The memory of the texts and their word counts."""
        keys, _, words, counts, spellings = self.word_counts
        strings = sum(map(sys.getsizeof, chain(self.texts.values(), spellings)))
        return strings + _KEY_BYTES * len(keys) + 8 * len(spellings) + words.nbytes + counts.nbytes

    @cached_property
    def word_counts(self) -> WordCounts:
        """The words of each text. Counting learns nothing from the rows, so it is done once for all folds."""
        keys = sorted(self.texts)
        numbers = defaultdict[str, int](count().__next__)
        starts, words, counts = [0], array("i"), array("i")
        for key in keys:
            found = Counter(words_of(self.texts[key]))
            words.extend(map(numbers.__getitem__, found))
            counts.extend(found.values())
            starts.append(len(words))
        return WordCounts(np.array(keys), np.array(starts), np.asarray(words), np.asarray(counts), list(numbers))


def text_keys(texts: Iterable[str]) -> NDArray[np.float64]:
    """A 53-bit hash of each text, so that equal texts have equal values in all files and in any order of rows."""
    from hashlib import blake2b  # it is slow to load, and most tables have no text

    digests = b"".join(blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.asarray(np.frombuffer(digests, "<u8") >> np.uint64(11), np.float64)


def words_of(text: str) -> list[str]:
    """A text's runs of two or more letters or digits, in lower case. Without spaces, each pair of characters is one."""
    if text.isascii():
        return re.findall(r"\w\w+", text.lower())
    text = unicodedata.normalize("NFKC", text).lower()
    pair, unspaced, word = _patterns()
    return pair.findall(text) + word.findall(unspaced.sub(" ", text))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    return (
        re.compile(f"(?=([{UNSPACED}]{{2}}))"),
        re.compile(f"[{UNSPACED}]+"),
        re.compile(rf"[\w{_VOWEL_SIGNS}]{{2,}}"),
    )
