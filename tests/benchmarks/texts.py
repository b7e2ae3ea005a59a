"""Made-up short texts, whose words are as unevenly common as a language's, and whose label shows in a few of them."""

from pathlib import Path

import numpy as np

from .bench import Bench

_WORDS, _TELLING_WORDS = 20_000, 150
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def made_texts(bench: Bench, rows: int) -> Path:
    """Each has 5 to 25 words by Zipf's law. One in seven is replaced by a word that leans to the text's label."""
    random = np.random.default_rng(0)
    words = np.array(["".join(parts) for parts in random.choice(_SYLLABLES, (_WORDS, 3))])
    shares = 1 / np.arange(1, _WORDS + 1)
    telling = random.choice(np.arange(100, 3000), (2, _TELLING_WORDS), replace=False)
    lines = ["text,label\n"]
    for label in random.integers(2, size=rows):
        chosen = random.choice(_WORDS, random.integers(5, 26), p=shares / shares.sum())
        replaced = random.random(len(chosen)) < 1 / 7
        chosen[replaced] = random.choice(telling[label], replaced.sum())
        lines.append(f"{' '.join(words[chosen])},{('no', 'yes')[label]}\n")
    path = bench.temp / f"texts.{rows}.csv"
    path.write_text("".join(lines))
    return path
