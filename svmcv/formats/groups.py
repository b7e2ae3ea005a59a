"""What --groups names: the rows that must stay on one side of every split."""

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, Ints, first_seen_codes
from svmcv.errors import DataError
from svmcv.formats.text import display_name, read_text
from svmcv.words import counted

QID, COPIES = "qid", "copies"


def read_groups(source: str, data: Dataset, memory: int, *, kernel_rows: bool = False) -> Ints:
    """Each row's group: by its qid, by its features, or by a file with one group name a line."""
    if source == COPIES:
        return first_seen_codes(row_signatures(data, kernel_rows=kernel_rows))
    if source == QID:
        if len(missing := np.flatnonzero(~(np.abs(data.qids) < 2**53))):
            raise DataError(
                f"{data.name}, line {data.lines[missing[0]]}: --groups qid needs a qid of at most 15 digits "
                "in every row. Write qid:N after the label, or give a file of groups."
            )
        return first_seen_codes(data.qids)
    names = [name for line in read_text(source, memory).split("\n") if (name := line.strip())]
    if len(names) != len(data):
        raise DataError(
            f"{display_name(source)} has {counted(len(names), 'line')}, but {data.name} has "
            f"{counted(len(data), 'row')}. Give one group name for each row, and no header."
        )
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names])
