"""Words for what is wrong with a line. The parser decides that it is wrong."""

import re

from svmcv.data.dataset import MAX_INDEX
from svmcv.words import dash_problem

_FORM = "Write each row as: label index:value index:value ..."
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|[\d.]+e\+?\d+)", re.IGNORECASE)
_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"
_LABEL_LIST = re.compile(r"\s*[-+]?\d+(\s*,\s*[-+]?\d+)+,?(\s|$)")
_NO_WEIGHTS = "LIBSVM has no weights for single rows. Remove them; -w and --balanced weight whole classes."
WEIGHTED_LABEL = f"the label carries a weight (label:weight), and {_NO_WEIGHTS}"


def diagnose(line: str, token: str, is_first: bool) -> str:
    if re.search("[\0-\b]", line):
        return "this is not text. A compressed file needs the suffix .gz, .bz2 or .xz; in a pipe, unpack it first."
    if line.startswith("svm_type "):
        return "this is a model file, not data. Check the order of the file names."
    if ":" not in line and re.search("[,;]", line):
        return f"this looks like CSV, with commas or semicolons between columns. {_FORM}"
    if ":" not in line and len(line.split()) > 1:
        return f"this looks like plain columns, without indices. {_FORM} For a table, add --label."
    if _LABEL_LIST.match(line) and (is_first or ":" not in token):
        return comma_problem(is_label=True)
    if re.search(r"[,;]\w+:|;|,$", token):
        return "commas or semicolons separate the entries, as in CSV. Separate them with spaces."
    if is_first and has_weighted_label(line):
        return WEIGHTED_LABEL
    return dash_problem(token) or (_label_problem(token) if is_first else _entry_problem(token))


def has_weighted_label(line: str) -> bool:
    """Whether the line starts with a pair that cannot be a feature: its index is signed, fractional or out of turn."""
    found = re.match(rf"\s*({_NUMBER}):{_NUMBER}(?:\s+(\d+):|\s|$)", line, re.IGNORECASE)
    if not found:
        return False
    first, second = found.groups()
    return not first.isdigit() or (second is not None and float(second) <= float(first))


def comma_problem(is_label: bool) -> str:
    if is_label:
        return (
            "this is a multi-label row, and LIBSVM takes one label a row. Make a file for each label; "
            "or, if this is a decimal comma, write a point."
        )
    return "the comma could mark decimals or thousands. Write decimals with a point, and no thousands separator."


def _label_problem(token: str) -> str:
    if ":" in token:
        return "the row has no label, or its label carries a weight (label:weight). Start it with a plain number."
    if _NOT_FINITE.fullmatch(token):
        return "the label is not a finite number. Correct it, or remove the row."
    return "the label is not a number. Number the classes (1, 2, ...), and start a comment with #."


def _entry_problem(token: str) -> str:
    index, colon, value = token.partition(":")
    if not colon or ":" in value:
        return f"this is not one index:value pair. {_FORM}"
    if not value:
        return "the value is missing, so the row or the file was cut short. Complete or remove the row."
    if index.lower() in ("cost", "weight"):
        return f"this is a weight for the row, and {_NO_WEIGHTS}"
    if index == "qid":
        return "a qid is one number, right after the label."
    if not re.fullmatch(r"[0-9]{1,10}", index) or int(index) > MAX_INDEX:
        return f"an index is a whole number from 0 to {MAX_INDEX:,}. Renumber the features."
    if _NOT_FINITE.fullmatch(value):
        return "the value is not a finite number. Fill it in, or remove the row."
    if "," in value:
        return comma_problem(is_label=False)
    return "the value is not a number. Fill it in, or remove the row (an entry that is left out counts as 0)."
