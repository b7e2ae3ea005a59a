"""Which format a file has, told from its first text and never from its name."""

import re
from enum import Enum
from itertools import islice

from svmcv.errors import DataError

_LINES = 60  # more than the titles that may stand above the first row
_WIDTH = 2000
_SEVERAL_LABELS = re.compile(r"\d+(, ?\d+)+( +\d+:[-+.\de]+)+")  # a multi-label row, which the svmlight reader names


class Format(Enum):
    """A kind of input file. For a table, the value names its module in tables/."""

    SVMLIGHT = "svmlight"  # or no format at all, which the svmlight reader puts into words
    DELIMITED = "delimited"
    PARQUET = "parquet"
    WORKBOOK = "workbook"
    ARFF = "arff"


_SIGNATURES = {
    Format.PARQUET: rb"PAR1",
    Format.WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0",  # a zip archive, or Excel's older container
    Format.ARFF: rb"(?i)(\s|%[^\r\n]*+)*+@relation\b",
}
_FOREIGN = {
    "an SPSS": rb"\$FL[23]@",
    "a Stata": rb"<stata_dta>|[n-s][\x01\x02]\x01",
    "a SAS": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "a Feather": rb"ARROW1\0",
    "a JSON": rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:',
    "an SQLite": rb"SQLite format 3\0",
}


def sniff(start: bytes, name: str, *, expect_table: bool) -> Format:
    """The format of a file with this start. `expect_table` decides for text that has only spaces between values."""
    for form, signature in _SIGNATURES.items():
        if re.match(signature, start):
            return form
    for program, signature in _FOREIGN.items():
        if re.match(signature, start):
            raise DataError(f"{name}: this is {program} file, which svmcv does not read. Export it as CSV or Parquet.")
    head = start.decode(errors="replace")
    found = islice(re.finditer(r"(?<![^\r\n])[ \t]*[^#\s][^\r\n]*", head), _LINES)
    lines = [line[0][:_WIDTH].strip() for line in found]
    if not lines:
        return Format.DELIMITED if expect_table else Format.SVMLIGHT
    if lines[0].startswith("svm_type ") or "\0" in lines[0] or _has_pairs(lines):
        return Format.SVMLIGHT
    delimited = sum(bool(re.search(r'[,;\t|]|^"[^"]*" "', line)) for line in lines)
    names = lines[0].split()
    has_header = (
        len(lines) > 1 and len(names) == len(lines[-1].split()) > 1 and all(name[0].isalpha() for name in names)
    )
    is_table = expect_table or has_header or 2 * delimited > len(lines) or '" "' in lines[0]
    return Format.DELIMITED if is_table else Format.SVMLIGHT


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
