"""What --groups names: the rows that must stay on one side of every split."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, Ints, first_seen_codes
from svmcv.errors import DataError, UsageError
from svmcv.formats.text import display_name, read_text
from svmcv.words import counted, number_text

QID, COPIES = "qid", "copies"


class Groups(NamedTuple):
    codes: Ints  # each row's group, numbered in order of first appearance
    names: Sequence[str] = ()  # by code; groups of copies have none


def read_groups(source: str, data: Dataset, memory: int, *, kernel_rows: bool = False) -> Groups:
    """Each row's group, from a table's column, the rows' features, their qids, or a file with one name a line."""
    if data.schema.group is not None:
        return _named([data.schema.groups[int(qid)] if qid >= 0 else "" for qid in data.group_codes.tolist()])
    if source == COPIES:
        return Groups(first_seen_codes(row_signatures(data, kernel_rows=kernel_rows)))
    if data.schema.columns and source != "-" and not os.path.exists(source):
        raise UsageError(f"--groups {source}: {data.name} has no such column, and there is no such file.")
    if source == QID and not data.schema.columns:
        if len(missing := np.flatnonzero(~(np.abs(data.group_codes) < 2**53))):
            raise DataError(
                f"{data.name}, line {data.lines[missing[0]]}: --groups qid needs a qid of at most 15 digits "
                "in every row. Write qid:N after the label, or give a file of groups."
            )
        return _named(list(map(number_text, data.group_codes.tolist())))
    names = [name for line in read_text(source, memory).split("\n") if (name := line.strip())]
    if len(names) != (rows := len(data) + len(data.remarks.unlabelled)):
        raise DataError(
            f"{display_name(source)} has {counted(len(names), 'line')}, but {data.name} has "
            f"{counted(rows, 'row')}. Give one group name for each row, and no header."
        )
    return _named([names[number - 1] for number in data.row_numbers.tolist()])


def _named(names: Sequence[str]) -> Groups:
    codes: dict[str, int] = {}
    return Groups(np.array([codes.setdefault(name, len(codes)) for name in names]), list(codes))
