"""Which sign stands between the cells of a text."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

from svmcv.formats.tables.layout import is_value, take_head
from svmcv.formats.tables.lines import Decoder
from svmcv.formats.tables.records import SPACES, split_records

_DELIMITERS = f"\t;,|{SPACES}"  # of two that fit equally, the rarer in ordinary text wins
_SAMPLE_LINES = 60
_NO_FIT = False, 0, 0.0


def choose_delimiter(head: bytes, names: Collection[str], decode: Decoder) -> str:
    """The sign that best cuts the `head` of a text, whose header is expected to have these `names`."""
    if hint := re.match(rb'"?sep=([\t -~])"?\s*\n', head):  # Excel's own line
        return hint[1].decode()
    first_line = decode([head.partition(b"\n")[0]])[0].strip('"')
    if first_line.lower() in names and not is_value(first_line):  # there is only this column
        return ","
    fits = {sign: _fit(head, sign, names, decode) for sign in _DELIMITERS if sign.encode() in head}
    best = max(fits, key=fits.__getitem__, default=",")
    return "," if fits.get(best, _NO_FIT) == _NO_FIT else best


def _fit(head: bytes, delimiter: str, names: Collection[str], decode: Decoder) -> tuple[bool, int, float]:
    """Whether it cuts out a known name, how many lines it cuts alike, and what share of their cells are values.

    The header is one of those lines, so it decides against a sign that stands within a cell of every row.
    """
    records = islice(split_records(head, delimiter, 1, is_whole=True), _SAMPLE_LINES)
    rows = [record.cells for record in take_head(records, lambda record: len(record.cells)) if record.cells]
    [(width, count)] = Counter(len(cells) for cells in rows if len(cells) > 1).most_common(1) or [(0, 0)]
    if count <= len(rows) * (0.5 if delimiter == SPACES else 0.1):
        return _NO_FIT
    alike = [cells for cells in rows if len(cells) == width]
    has_name = delimiter != SPACES and any(text.lower() in names for text in decode(alike[0]) if not text.isdecimal())
    texts = decode([cell for cells in alike[-5:] for cell in cells[:50]])
    share = sum(map(is_value, texts)) / len(texts)
    return has_name, count, 0 if delimiter == SPACES and share <= 0.5 else share  # spaces also stand between words
