"""Cut text at blanks and colons, and convert every field to a number, all with array operations.

A decimal with at most 2**53 as its digits is one exact division away from the double that C's strtod gives.
The rest (exponents, 17 digits, words) go through Python's float one by one.

For example, in "3:-12.5 " the marks are the colon, the minus, the point and the blank. The runs of digits that end
at them are "3", "", "12" and "5". The colon and the blank separate fields, so the second field has a sign, a whole
part of 12 and one decimal, and its value is -(12 * 10 + 5) / 10.
"""

from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Floats, Ints, Mask

_PADDING = b"0" * 16 + b"\n"
_NEWLINE, _COLON, _DOT, _COMMA, _MINUS, _PLUS = b"\n:.,-+"
_SEPARATES = np.zeros(256, bool)
_SEPARATES[list(b" \t\v\f\n:")] = True
_LAST_DIGITS = np.array([0x0F0F0F0F0F0F0F0F >> 8 * (8 - n) << 8 * (8 - n) for n in range(9)], np.uint64)
_POWERS = 10 ** np.arange(19)


class Fields(NamedTuple):
    text: bytes
    starts: Ints
    ends: Ints
    lines: Ints  # counted from 0
    before_colon: Mask
    after_colon: Mask
    numbers: Floats  # NaN where the field is no number; a comma is read as a decimal point
    dotted: Mask
    commas: Mask

    def word(self, field: int) -> bytes:
        return self.text[self.starts[field] : self.ends[field]]


def scan(lines: bytes) -> Fields:
    text = b"".join((_PADDING, lines, b"\n"))
    characters = np.frombuffer(text, np.uint8)
    # A mark is any character but a digit. Each ends a run of digits, which may be empty.
    marks = np.flatnonzero(characters - np.uint8(48) > 9)
    kinds = characters.take(marks)
    digits = np.diff(marks, prepend=marks[0] - 1) - 1
    runs = _run_values(text, marks, digits)

    separators = np.flatnonzero(_SEPARATES.take(kinds))
    places = marks.take(separators)
    separator_kinds = kinds.take(separators)
    colons = separator_kinds == _COLON
    kept = np.flatnonzero((np.diff(places) > 1) | colons[:-1] | colons[1:])
    opening = separators.take(kept)
    closing = separators[1:].take(kept)
    starts = places.take(kept) + 1
    ends = places[1:].take(kept)

    numbers = runs.take(closing).astype(np.float64)
    length = digits.take(closing)
    plain = (length > 0) & (length <= 15)
    dotted, commas = np.zeros((2, len(kept)), bool)
    if len(marked := np.flatnonzero(closing - opening > 1)):
        converted = _decimals(kinds, digits, runs, opening.take(marked), closing.take(marked))
        numbers[marked], plain[marked], dotted[marked], commas[marked] = converted
    if len(rest := np.flatnonzero(~plain)):
        words = [text[start:end] for start, end in zip(starts[rest].tolist(), ends[rest].tolist(), strict=True)]
        numbers[rest] = _floats(words, tidy=b"_" not in text)
        if b"," in text:
            commas[rest] = [b"," in word for word in words]
            dotted[rest] = [b"." in word for word in words]

    line_numbers = np.cumsum(separator_kinds == _NEWLINE).take(kept) - 1
    before = colons[1:].take(kept)
    after = colons.take(kept)
    return Fields(text, starts, ends, line_numbers, before, after, numbers, dotted, commas)


def _run_values(text: bytes, ends: Ints, digits: Ints) -> Ints:
    """The value of the last 16 digits of each run."""
    words = np.ndarray((len(text) - 7,), "<u8", text, strides=(1,))
    values = _eight_digits(words[ends - 8], digits)
    long = np.flatnonzero(digits > 8)
    values[long] += _eight_digits(words[ends[long] - 16], digits[long] - 8) * 10**8
    return values


def _eight_digits(words: NDArray[np.uint64], digits: Ints) -> Ints:
    """Add up neighbouring digits inside a 64-bit word: pairs, then fours, then all eight.

    The digits 1 2 3 4 5 6 7 8, a byte each, become 12 34 56 78, then 1234 5678, then 12345678.
    """
    words &= _LAST_DIGITS.take(digits, mode="clip")
    for width, mask in ((1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0xFFFFFFFF)):
        words *= np.uint64((10**width << 8 * width) + 1)
        words >>= np.uint64(8 * width)
        words &= np.uint64(mask)
    return words.view(np.int64)


def _decimals(
    kinds: NDArray[np.uint8], digits: Ints, runs: Ints, opening: Ints, closing: Ints
) -> tuple[Floats, Mask, Mask, Mask]:
    """Fields with a sign or a point: their values, whether those are exact, and which point they have."""
    first = kinds.take(opening + 1)
    last = kinds.take(closing - 1)
    negative = first == _MINUS
    signed = (negative | (first == _PLUS)) & (digits.take(opening + 1) == 0)
    dotted = last == _DOT
    commas = (last == _COMMA) & (digits.take(closing) > 0)
    pointed = dotted | commas
    whole_end = closing - pointed
    whole_digits = digits.take(whole_end)
    decimals = digits.take(closing) * pointed
    scale = _POWERS.take(decimals, mode="clip")
    mantissa = runs.take(whole_end) * scale + runs.take(closing) * pointed
    length = whole_digits + decimals
    exact = (whole_end - opening - signed == 1) & (length > 0) & (length <= 18) & (mantissa <= 2**53)
    exact &= np.maximum(whole_digits, decimals) <= 16
    return mantissa / scale * (1 - 2 * negative.view(np.int8)), exact, dotted, commas


def _floats(words: list[bytes], tidy: bool) -> list[float]:
    try:
        return list(map(float if tidy else _float, words))
    except ValueError:
        return list(map(_float, words))


def _float(word: bytes) -> float:
    try:
        # Python allows 1_000, and "5," is a list separator, not a decimal comma.
        return nan if b"_" in word or word.endswith(b",") else float(word.replace(b",", b"."))
    except ValueError:
        return nan
