"""One result, in the format that was asked for, on stdout."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from svmcv.notes.note import Note
from svmcv.report.delimited import DELIMITERS, Records, record_lines
from svmcv.report.documents import Document
from svmcv.report.page import Page
from svmcv.report.streams import write_data_as_utf8

Result = TypeVar("Result")


class Report(NamedTuple, Generic[Result]):
    """How one command's result looks in each format."""

    table: Callable[[Page, Result], None]
    document: Callable[[Result], Document]
    records: Callable[[Document], Records] = lambda _: []  # the lines of its CSV
    libsvm_lines: Callable[[Result], Iterable[str]] = lambda _: []


def show(report: Report[Result], result: Result, form: str, notes: Sequence[Note] = ()) -> None:
    """Markdown carries the `notes`, since it is read far from the terminal that they were told on."""
    if form == "table":
        report.table(Page(sys.stdout), result)
    elif form == "markdown":
        from svmcv.report.markdown import MarkdownPage

        report.table(page := MarkdownPage(sys.stdout), result)
        page.line("Notes" if notes else "", "bold")
        page.log(note.message for note in notes)
    elif form == "libsvm":
        sys.stdout.writelines(f"{line}\n" for line in report.libsvm_lines(result))
    elif form == "json":
        sys.stdout.write(json.dumps(report.document(result), allow_nan=False) + "\n")
    else:
        write_data_as_utf8()
        sys.stdout.write(record_lines(report.records(report.document(result)), DELIMITERS[form]))
    sys.stdout.flush()
