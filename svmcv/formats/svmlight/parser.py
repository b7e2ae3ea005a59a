"""The svmlight grammar: chunks of text to blocks of rows, and a fault for each line that breaks it."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from svmcv.data.dataset import MAX_INDEX, Dataset, Ints, Mask, Texts
from svmcv.errors import DataError
from svmcv.formats.fault import Fault, fault
from svmcv.formats.svmlight.faults import WEIGHTED_LABEL, comma_problem, diagnose, has_weighted_label
from svmcv.formats.svmlight.fields import Fields, scan
from svmcv.formats.text import unify_line_ends

_MAX_TITLE_LINES = 50
_COMMENT = re.compile("#[^\n]*")
# A label, or anything followed by a pair; so a first row with a flaw is a faulty row, not a title.
_ROW_START = re.compile(r"\s*(\S+\s+)?(qid|[-+]?[\d.]+):[^\s:]*(\s|$)|\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*$", re.I)
_FLAWED_ROW = re.compile(r"[-+]?[\d.]+\s.*\w[:=][-+.]?\d|.*[\0-\x08]")
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200b\u202f\u205f\u3000\ufeff]")
_NUMBERS = re.compile(r"[-+\d.,;:\seE]+")
_COUNTS = re.compile(r"[\d\s]+|\s*\d+([-/.])\d+\1\d+[\d:\s]*|[-,;\s]+")
_LOOSE_COLON = re.compile(rb":[ \t]+(?=[^\s:]+(?!\S))")
_THOUSANDS = re.compile(rb"[-+]?[1-9]\d{0,2},\d{3}")
_LABEL_LIST = re.compile(rb"[-+]?\d+,(0|[1-9]\d*)")
_PLACEHOLDER = re.compile(r"\?+|-|n/?a|nan|null|none|unknown", re.I)
_ID = re.compile(r"[^,;\x00-\x1f\u2010-\u2014]+")


class Parser:
    """Reads one file. Without `on_fault` the first fault is an error; with it, faulty rows are left out.

    Without `need_labels`, the rows may have no labels, or a placeholder or an id in the label's place.
    """

    def __init__(self, name: str, *, need_labels: bool = True, on_fault: Callable[[Fault], None] | None = None) -> None:
        self.name, self.need_labels = name, need_labels
        self.on_fault = on_fault or self._refuse
        self.next_line = 1
        self.rows_seen = 0  # faulty ones too
        self.in_title = True
        self.title_lines: dict[int, str] = {}
        # The first rows settle these for the whole file.
        self.labelled: bool | None = True if need_labels else None
        self.has_ids: bool | None = False if need_labels else None
        # 1,365 and the label 1,2 are decimals only in a file that has other decimal commas and no points.
        self.doubts: list[Fault] = []
        self.has_points = self.has_decimal_commas = False

    def parse(self, chunks: Iterable[str]) -> Iterator[Dataset]:
        held: list[Dataset] = []
        for chunk in chunks:
            text = _clean(chunk)
            text = self._skip_title(text) if self.in_title else text
            if text and not text.isspace():
                held.append(self._block(text.encode(errors="surrogateescape")))
            self.next_line += text.count("\n")
            if not self.doubts:
                yield from filter(len, held)
                held.clear()
        if self.in_title:
            self._refuse_titles()
        for doubt in self.doubts:
            self.on_fault(doubt)
        for block in held:
            yield block.take(np.flatnonzero(~np.isin(block.lines, [doubt.line for doubt in self.doubts])))

    def _refuse(self, found: Fault) -> None:
        raise DataError(f"{self.name}, {found}")

    def _refuse_titles(self) -> None:
        if not self.title_lines:
            raise DataError(f"{self.name}: the file is empty: it has no rows.")
        number, line = next(reversed(self.title_lines.items()))
        self._refuse(fault(number, line, diagnose(line, line.split()[0], is_first=True)))

    def _skip_title(self, text: str) -> str:
        for found in re.finditer(r"\S[^\n]*", text):
            line = found[0].strip()
            number = self.next_line + text.count("\n", 0, found.start())
            columns = _NUMBERS.fullmatch(line) and not _COUNTS.fullmatch(line)
            placeholder = not self.need_labels and _PLACEHOLDER.fullmatch(line)
            if _ROW_START.match(line) or _FLAWED_ROW.match(line) or columns or placeholder:
                self.in_title, self.next_line = False, number
                return text[found.start() :]
            self.title_lines[number] = line
            if len(self.title_lines) > _MAX_TITLE_LINES or line.startswith("svm_type "):
                self._refuse_titles()
        self.next_line += text.count("\n")
        return ""

    def _block(self, raw: bytes) -> Dataset:
        fields = scan(raw)
        if (fields.starts == fields.ends).any():
            fields = scan(_LOOSE_COLON.sub(b":", raw))
        numbers, is_index = fields.numbers, fields.before_colon
        first = np.diff(fields.lines, prepend=-1) > 0
        if self.labelled is None:
            self.labelled = not is_index[0]
        is_label = ~is_index & ~fields.after_colon

        is_qid = np.zeros(len(first), bool)
        if b"qid" in raw:
            places = np.flatnonzero(is_index & (np.roll(first, 1) if self.labelled else first))
            is_qid[places] = [fields.word(place) == b"qid" for place in places.tolist()]
        good_index = (numbers >= 0) & (numbers <= MAX_INDEX) & (numbers == np.floor(numbers))
        bad = ~np.isfinite(numbers) | (is_index & (~good_index | fields.commas | fields.after_colon))
        bad &= ~is_qid
        heads, ids = np.flatnonzero(first), None
        self.rows_seen += len(heads)
        if self.labelled and not self.need_labels:
            ids = self._stand_ins(fields, heads)
            accepted = heads[ids.astype(bool)]
            numbers[accepted], bad[accepted] = np.nan, False
        bad |= is_label != (first & self.labelled)

        row_of = np.cumsum(first) - 1
        entries, repeated = _sorted_entries(np.flatnonzero(is_index & ~is_qid), row_of, fields)
        faults = self._faults(fields, first, repeated, "this index comes twice in the row. Keep one of them.")
        faults |= self._faults(fields, first, np.flatnonzero(bad), None)
        faults = self._comma_faults(fields, first, bad) | faults
        for line in sorted(faults):
            self.on_fault(faults[line])

        labels = numbers[heads] + 0.0 if self.labelled else np.full(len(heads), np.nan)
        qids = np.full(len(heads), np.nan)
        qids[row_of[is_qid]] = numbers[np.flatnonzero(is_qid) + 1]
        sizes = np.bincount(row_of.take(entries), minlength=len(heads))
        with np.errstate(invalid="ignore"):
            indices = numbers.take(entries).astype(np.int32)
        lines = fields.lines[heads] + self.next_line
        values = numbers.take(entries + 1)
        block = Dataset(self.name, labels, qids, lines, sizes, indices, values, tuple(self.title_lines), ids)
        return block.take(np.flatnonzero(~np.isin(lines, list(faults)))) if faults else block

    def _stand_ins(self, fields: Fields, heads: Ints) -> Texts:
        """The placeholder or id that each row has in its label's place, or an empty text.

        A word among numbers is a mistyped label or a footer, so ids count only where most rows have them.
        """
        found = np.full(len(heads), "", object)
        wordy = np.flatnonzero(np.isnan(fields.numbers[heads]) | bool(self.has_ids))
        words = [fields.word(head).decode(errors="surrogateescape") for head in heads[wordy].tolist()]
        if self.has_ids is None:
            named = sum(not _PLACEHOLDER.fullmatch(word) for word in words)
            self.has_ids = named > len(heads) - len(words)
            if self.has_ids:
                self._refuse_lone_word()
                return self._stand_ins(fields, heads)
        accepts = _ID if self.has_ids else _PLACEHOLDER
        found[wordy] = [word if accepts.fullmatch(word) else "" for word in words]
        return found

    def _refuse_lone_word(self) -> None:
        for number, line in self.title_lines.items():
            if len(line.split()) == 1:
                problem = "this could be a title, or the id of a row of zeros. Start it with #, or add 1:0 to it."
                self._refuse(fault(number, line, problem))

    def _comma_faults(self, fields: Fields, first: Mask, bad: Mask) -> dict[int, Fault]:
        self.has_points |= bool((fields.dotted & ~bad).any())
        commas = np.flatnonzero(fields.commas & ~bad)
        if len(commas) and (self.has_points or not self.has_decimal_commas):
            doubtful = np.array(
                [bool((_LABEL_LIST if first[at] else _THOUSANDS).fullmatch(fields.word(at))) for at in commas.tolist()]
            )
            self.has_decimal_commas |= not doubtful.all()
            for is_label in (True, False):
                places = commas[doubtful & (first[commas] == is_label)]
                self.doubts += self._faults(fields, first, places, comma_problem(is_label)).values()
            self.doubts.sort()
        faults = {doubt.line: doubt for doubt in self.doubts} if self.has_points else {}
        if self.has_points or self.has_decimal_commas:
            self.doubts = []
        return faults

    def _faults(self, fields: Fields, first: Mask, places: Ints, problem: str | None) -> dict[int, Fault]:
        """A fault for the earliest of these fields on each line."""
        faults, text = {}, fields.text
        for place in places[np.diff(fields.lines[places], prepend=-1) > 0].tolist():
            while fields.after_colon[place]:
                place -= 1
            start = fields.starts[place]
            end = text.index(b"\n", start)
            line = text[text.rindex(b"\n", 0, start) + 1 : end].decode(errors="surrogateescape")
            token = text[start:end].split(maxsplit=1)[0].decode(errors="surrogateescape")
            if first[place] and not self.labelled and ":" not in token:
                words = "this row has a label, but the first row has none. Label all rows or none."
            elif not self.labelled and has_weighted_label(line):
                words = WEIGHTED_LABEL
            else:
                words = problem or diagnose(line, token, bool(first[place] and self.labelled))
            number = int(fields.lines[place]) + self.next_line
            faults[number] = fault(number, token, words)
        return faults


def _clean(chunk: str) -> str:
    text = unify_line_ends(chunk)
    if "#" in text:
        text = _COMMENT.sub("", text)
    if not text.isascii():
        # Word processors bring no-break spaces and a true minus; joined files bring a BOM in the middle.
        text = _ODD_SPACE.sub(" ", text).replace("−", "-")
    return text.replace("\x1a", " ")


def _sorted_entries(entries: Ints, row_of: Ints, fields: Fields) -> tuple[Ints, Ints]:
    """The index fields in ascending order within each row, and those that repeat an index."""
    rows = row_of.take(entries)
    indices = fields.numbers.take(entries)
    same_row = rows[1:] == rows[:-1]
    if not (same_row & (indices[1:] <= indices[:-1])).any():
        return entries, entries[:0]
    order = np.lexsort((indices, rows))
    entries, indices = entries[order], indices[order]
    return entries, entries[1:][same_row & (indices[1:] == indices[:-1])]
