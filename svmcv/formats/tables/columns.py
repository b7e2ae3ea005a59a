"""One column's texts as numbers: a number itself, or a category's position. Nothing is retyped without a word."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.formats.fault import Fault, fault
from svmcv.formats.tables import cells
from svmcv.formats.tables.parsing import Texts
from svmcv.words import listed

MAX_CATEGORIES = 1000
UNSEEN = -1.0
_TELLING_CELLS = 25
_NEARLY_ALL = 0.8
_FEWEST_DISTINCT = 8  # fewer texts are categories even if each occurs once
_SUBTOTAL = re.compile(r"(.*\b)?(sub)?totals?:?", re.IGNORECASE)
_LEAVE_OUT = "Leave the column out with --drop, or carry it along with --id."


def holds_numbers(texts: Sequence[str]) -> bool | None:
    """Whether most of the first cells that have a value are numbers. None if none has one."""
    present = list(islice((text for text in texts if text.lower() not in cells.MISSING_NUMBER), _TELLING_CELLS))
    return 2 * sum(map(cells.is_number, present)) >= len(present) if present else None


def number_values(name: str, texts: Texts, lines: Ints, mark: str, on_fault: Callable[[Fault], None]) -> Floats:
    """A stray cell is a fault, and gives NaN."""
    numbers = [cells.read_number(text, mark) for text in texts.distinct]
    strays = np.array([number is None for number in numbers], bool)
    for row in np.flatnonzero(strays[texts.places]).tolist():
        text = texts.distinct[texts.places[row]]
        if text.lower() == name.lower():
            problem = "the header is repeated here, as when files are joined. Remove the line."
        elif _SUBTOTAL.fullmatch(text):
            problem = "this is a row of totals. Remove it."
        else:
            problem = cells.why_no_number(text)
        on_fault(fault(int(lines[row]), text, f"in column {name}, {problem}"))
    return np.array(numbers, np.float64)[texts.places]


def _as_resaved(text: str) -> str:
    """Equal for the spellings that programs give one value: TRUE, True and 1, or 02134 and 2134."""
    if text.isdecimal():
        return text.lstrip("0") or "0"
    return {"true": "1", "false": "0"}.get(text.lower(), text)


class Categories:
    """The categories of one column, numbered as they are met. `missing` are the texts that are none.

    The `unclear` texts could be either.
    """

    def __init__(
        self,
        name: str,
        missing: Collection[str],
        *,
        as_written: bool,
        known: Sequence[str] = (),
        unclear: Collection[str] = (),
    ) -> None:
        self.name = name
        self._missing = missing
        self._as_written = as_written
        self._unclear = unclear
        self.codes = {text: code for code, text in enumerate(known)}
        self.unseen: str | None = None  # the first text that `look_up` did not know
        self._counts = dict[str, int]()
        self._first_lines = dict[str, int]()

    def add(self, texts: Texts, lines: Ints) -> Floats:
        """Each row's code, with a new one for each new category."""
        codes = np.full(len(texts.distinct), np.nan)
        for place, text, line, count in self._present(texts, lines):
            codes[place] = self.codes.setdefault(text, len(self.codes))
            self._counts[text] = self._counts.get(text, 0) + count
            self._first_lines.setdefault(text, line)
        return codes[texts.places]

    def look_up(self, texts: Texts, lines: Ints, on_fault: Callable[[Fault], None], *, extend: bool = False) -> Floats:
        """Each row's code among the known categories. Another is UNSEEN, or with `extend` gets a new code."""
        codes = np.full(len(texts.distinct), np.nan)
        folded = {cells.folded(text): text for text in self.codes}
        resaved = {_as_resaved(text): text for text in self.codes}
        is_unambiguous = len(resaved) == len(self.codes)
        for place, text, line, _ in self._present(texts, lines):
            if text not in self.codes and is_unambiguous:
                text = resaved.get(_as_resaved(text), text)
            if text not in self.codes and not self._as_written and (twin := folded.get(cells.folded(text))):
                on_fault(fault(line, text, self._about_case([twin, text])))
            if extend:
                self.codes.setdefault(text, len(self.codes))
            codes[place] = self.codes.get(text, UNSEEN)
            if codes[place] == UNSEEN and self.unseen is None:
                self.unseen = text
        return codes[texts.places]

    def in_order(self) -> tuple[tuple[str, ...], Floats]:
        """The categories sorted, so that the order of the rows does not matter, and each code's new one."""
        numeric = all(map(cells.is_number, self.codes))
        names = sorted(
            self.codes, key=lambda text: (cells.read_number(text, ".") or 0 if numeric else 0, text.lower(), text)
        )
        places = {text: place for place, text in enumerate(names)}
        return tuple(names), np.array([places[text] for text in self.codes], np.float64)

    def objection(self, *, is_label: bool) -> Fault | None:
        """Why these texts should not be taken for categories, if there is a reason."""
        found = None if self._as_written else self._doubt(is_label)
        if found is None and len(self.codes) > MAX_CATEGORIES:
            remedy = "Is it the right --label?" if is_label else f"Merge the rare ones. Or: {_LEAVE_OUT}"
            found = (
                list(self.codes)[MAX_CATEGORIES],
                f"in column {self.name}, the categories pass the limit of {MAX_CATEGORIES:,}. {remedy}",
            )
        return found and fault(self._first_lines[found[0]], *found)

    def _doubt(self, is_label: bool) -> tuple[str, str] | None:
        texts = list(self.codes)
        rows = sum(self._counts.values())
        where = f"in column {self.name},"

        def mostly(test: Callable[[str], bool]) -> bool:
            return 2 * sum(self._counts[text] for text in texts if test(text)) > rows

        strays = [text for text in texts if not cells.is_number(text)]
        errors = [text for text in texts if re.fullmatch(r"#[A-Z/0]+[!?]", text)]
        # Many distinct numbers beside a few words, such as "<5", are measurements however often the words occur.
        has_measurements = len(texts) - len(strays) >= max(_FEWEST_DISTINCT, _NEARLY_ALL * len(texts))
        if errors or (strays and (has_measurements or mostly(cells.is_number))) or mostly(cells.is_formatted):
            return (errors or strays)[0], f"{where} {cells.why_no_number((errors or strays)[0])}"
        if unclear := [text for text in texts if text in self._unclear]:
            problem = "this could be a class, or mean missing as it does among the numbers."
            return unclear[0], f"{where} {problem} For a class, add --categorical {self.name}; else empty its cells."
        if mostly(cells.is_date):
            problem = "the cells are dates or times, which svmcv does not turn into numbers."
            return texts[0], f"{where} {problem} {_LEAVE_OUT}"
        if len(texts) >= _FEWEST_DISTINCT and mostly(cells.has_unit):
            problem = "the numbers carry a unit. Remove it; or, if they are categories, add --categorical."
            return texts[0], f"{where} {problem}"
        if len(texts) >= _FEWEST_DISTINCT and len(texts) > _NEARLY_ALL * rows:
            remedy = "Is it the right --label?" if is_label else _LEAVE_OUT
            problem = "nearly every row has a text of its own, so there is nothing to learn from."
            return texts[0], f"{where} {problem} {remedy}"
        for text in texts:
            if _SUBTOTAL.fullmatch(text) and (self._counts[text] == 1 or "sub" in text.lower()):
                return (
                    text,
                    f"{where} this looks like a row of totals. Remove it; or, if it is a category, add --categorical.",
                )
        spellings: dict[str, list[str]] = {}
        for text in texts:
            spellings.setdefault(cells.folded(text), []).append(text)
        twins = next((each for each in spellings.values() if len(each) > 1), None)
        return (twins[1], self._about_case(twins)) if twins else None

    def _about_case(self, twins: Sequence[str]) -> str:
        return (
            f"in column {self.name}, {listed([repr(text) for text in twins])} differ only in letter case or typing. "
            f"Spell them alike; or, if they are different, add --categorical {self.name}."
        )

    def _present(self, texts: Texts, lines: Ints) -> Iterator[tuple[int, str, int, int]]:
        """For each distinct text that has a value: its place, itself, its first line, and its number of rows."""
        counts = np.bincount(texts.places, minlength=len(texts.distinct))
        first_lines = np.full(len(texts.distinct), lines[-1])
        np.minimum.at(first_lines, texts.places, lines)
        for place, (text, line, count) in enumerate(
            zip(texts.distinct, first_lines.tolist(), counts.tolist(), strict=True)
        ):
            if count and text not in self._missing:
                # pandas writes 2007 as 2007.0 once the column has a missing value.
                yield place, text.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", text) else text, line, count
