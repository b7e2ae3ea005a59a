"""Which format a file has, told from its first text and never from its name."""

import re
from enum import Enum, auto
from itertools import islice

_LINES = 60  # more than the titles that may stand above the first row
_WIDTH = 2000
_SEVERAL_LABELS = re.compile(r"\d+(, ?\d+)+( +\d+:[-+.\de]+)+")  # a multi-label row, which the svmlight reader names


class Format(Enum):
    SVMLIGHT = auto()  # or no format at all, which the svmlight reader puts into words
    DELIMITED = auto()
    PARQUET = auto()
    WORKBOOK = auto()


def sniff(head: str, *, expect_table: bool) -> Format:
    """`expect_table` decides for text that has neither index:value pairs nor a delimiter other than the space."""
    if head.startswith("PAR1"):
        return Format.PARQUET
    if head.startswith(("PK\x03\x04", "\udcd0\udccf\x11\udce0")):  # a zip archive, or Excel's older container
        return Format.WORKBOOK
    found = islice(re.finditer(r"(?<![^\r\n])[ \t]*[^#\s][^\r\n]*", head), _LINES)
    lines = [line[0][:_WIDTH].strip() for line in found]
    if not lines or lines[0].startswith("svm_type ") or "\0" in lines[0] or _has_pairs(lines):
        return Format.SVMLIGHT
    delimited = sum(bool(re.search(r'[,;\t|]|^"[^"]*" "', line)) for line in lines)
    return Format.DELIMITED if expect_table or 2 * delimited > len(lines) or '" "' in lines[0] else Format.SVMLIGHT


def _has_pairs(lines: list[str]) -> bool:
    """Whether some line is mostly index:value pairs. A table's times, such as 12:30, are not."""
    has_header = ":" not in lines[0] and bool(re.search(r"[,;\t|]", lines[0]))
    for line in (line for line in lines if ":" in line):
        if _SEVERAL_LABELS.fullmatch(line):
            return True
        fields = re.split(r"[\s;]+|,(?=\S*:)|,(?!\d+(?:\s|$))", line.partition("#")[0].strip())
        pairs = [field for field in fields if re.fullmatch(r"(qid|[-+]?\d+):[^:]*", field)]
        times = has_header and all(re.fullmatch(r"\d\d?:[0-5]\d(,\d+)?", pair) for pair in pairs)
        if pairs and not times and 2 * len(pairs) >= len(fields):
            return True
    return False
