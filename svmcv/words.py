"""Numbers and names as every layer's messages spell them."""

import os
import re
import sys
from collections.abc import Iterable, Sequence

SHOWN_DIGITS = 5
_LONGEST_CELL = 40
# Control characters, line separators, the marks that reorder a line, and bytes that were not text.
_STEERING = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_DASHES = {
    "\N{EN DASH}": "an en-dash",
    "\N{EM DASH}": "an em-dash",
    "\N{FIGURE DASH}": "a figure dash",
    "\N{HYPHEN}": "a typographic dash",
    "\N{NON-BREAKING HYPHEN}": "a typographic dash",
}


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def figure_text(value: float, digits: int = SHOWN_DIGITS, *, keep_zeros: bool = False) -> str:
    """To so many significant digits, as people write it: 108,560 or 0.000012. Only extremes have an exponent."""
    rounded = f"{value:z.{digits - 1}e}"
    if not 1e-7 <= abs(value) < 1e15 and value != 0:
        return f"{value:.{digits}g}"
    text = f"{float(rounded):,.{max(digits - 1 - int(rounded.partition('e')[2]), 0)}f}"
    return text if keep_zeros or "." not in text else text.rstrip("0").removesuffix(".")


def size_text(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 0) // 10, 4)
    return f"{size / 1024**power:.4g} {('bytes', 'KB', 'MB', 'GB', 'TB')[power]}"


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}es" if noun.endswith("s") else f"{count:,} {noun}s"


def listed(words: Sequence[str], most: int = 12) -> str:
    """The words with commas between them, cut off after `most`."""
    return ", ".join(words if len(words) <= most else [*words[:most], f"and {len(words) - most:,} more"])


def dash_problem(text: str) -> str | None:
    """The complaint about a typographic dash, which word processors and PDFs put in place of a minus sign."""
    for dash, name in _DASHES.items():
        if dash in text:
            return f"it has {name} ({dash}), as text pasted from a document often does. Type a plain - in its place."
    return None


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}..."


def plain(text: str) -> str:
    """Control characters become visible, so that no file name or token can steer a terminal."""
    return text if text.isprintable() else re.sub(_STEERING, lambda found: ascii(found[0])[1:-1], text)


def without_formula(text: str) -> str:
    """The text with an apostrophe before it, if a spreadsheet would run it. A harmless -ve stays as it is."""
    could_run = text.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[-+](\w*|[\d.,]+(e[-+]?\d+)?)", text)
    return f"'{text}" if could_run else text


def command_text(words: Iterable[str]) -> str:
    """The words as a line to paste into a shell."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline([word])
    if word.isprintable():
        from shlex import quote

        return quote(word)
    escaped = (chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(escaped)}'"
