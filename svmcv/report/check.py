"""The report of `check`."""

from collections.abc import Sequence

import numpy as np

from svmcv.data.schema import ColumnType
from svmcv.jobs.check import CheckResult, ColumnSummary
from svmcv.report import documents
from svmcv.report.documents import Document
from svmcv.report.page import Fact, Page
from svmcv.report.show import Report
from svmcv.report.text import data_text
from svmcv.words import counted, listed, shortened

_MAX_LINES = 30
_MAX_COLUMNS = 100
_FAULT_KEYS = ("line", "token", "problem", "column")


def show_check(page: Page, result: CheckResult) -> None:
    page.log(result.fault_groups.lines() if result.columns else map(str, result.faults))
    if result.faults:
        page.line()
    page.line(data_text(result.data), "bold")
    if result.columns:
        page.line(counted(len(result.faults), "fault") if result.faults else "No faults")
        _show_columns(page, result, result.columns)
    else:
        faults = f"{counted(len(result.faults), 'faulty line')}, left out of these figures" if result.faults else ""
        page.line(faults or "No faulty lines")
        _show_entries(page, result)


def _show_columns(page: Page, result: CheckResult, columns: Sequence[ColumnSummary]) -> None:
    rows = [
        [shortened(each.name), each.role, _values(each), "" if each.missing is None else f"{each.missing:,}"]
        for each in columns[:_MAX_COLUMNS]
    ]
    page.table(["column", "role", "values", "missing"], rows, left=3)
    if len(columns) > _MAX_COLUMNS:
        page.line(f"These are the first {_MAX_COLUMNS} of {len(columns):,} columns; --format csv has them all.")
    if result.copies.rows:
        page.line()
        page.facts([_copies_fact(result)])
    _show_classes(page, result)
    if result.data.schema.label is None:
        page.line()
        page.line("Name the column to predict with --label.")


def _values(summary: ColumnSummary) -> str:
    column = summary.column
    if column is None:
        return ""
    if column.categories:
        count, names = len(column.categories), listed(list(map(shortened, column.categories)), 3)
        return f"{count:,} {'category' if count == 1 else 'categories'}: {names}"
    if column.corpus:
        return f"text: {counted(len(column.corpus.texts), 'different one')}"
    low, high = _extremes(summary)
    if column.type is ColumnType.DATE:
        return f"{low} to {high}"
    return f"{low:.10g} to {high:.10g} {column.unit or ''}".rstrip()


def _extremes(summary: ColumnSummary) -> Sequence[float | str | None]:
    """Dates are in ISO's form."""
    if summary.column and summary.range and summary.column.type is ColumnType.DATE:
        return [str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00") for seconds in summary.range]
    return summary.range or (None, None)


def _copies_fact(result: CheckResult) -> Fact:
    return "Copies", counted(result.copies.rows, "row"), "have the features of another; see --groups copies"


def _show_classes(page: Page, result: CheckResult) -> None:
    if result.classes:
        largest = sorted(result.classes.items(), key=lambda item: -item[1])[:_MAX_LINES]
        name, total = result.data.schema.class_text, result.data.rows
        page.table(
            ["class", "rows", "share"],
            [[shortened(name(c)), f"{size:,}", f"{size / total:.2%}"] for c, size in sorted(largest)],
        )
        if len(result.classes) > _MAX_LINES:
            page.line(f"These are the {_MAX_LINES} largest classes; --format json has them all.")


def _show_entries(page: Page, result: CheckResult) -> None:
    if result.label_range is None:
        return
    page.line()
    facts = [
        ("Labels", "{:.10g} to {:.10g}".format(*result.label_range), "" if result.classes else "as for regression")
    ]
    if result.density is not None:
        facts.append(("Indices", "{} to {}".format(*result.span), f"{len(result.ranges.features):,} in use"))
        facts.append(("Density", f"{100 * result.density:.3g}%", f"{result.entries:,} values"))
    if result.copies.rows:
        facts.append(_copies_fact(result))
    page.facts(facts)
    _show_classes(page, result)
    features, lows, highs = result.ranges
    shown = np.argsort(highs - lows, kind="stable")
    if len(shown) > _MAX_LINES:
        shown = np.concatenate((shown[:5], shown[-5:]))
    if len(shown):
        rows = [[str(features.indices[i]), f"{lows[i]:.10g}", f"{highs[i]:.10g}"] for i in np.sort(shown)]
        page.table(["feature", "min", "max"], rows)
    if len(shown) < len(features):
        page.line("These are the 5 narrowest and 5 widest ranges; --format json has them all.")


def _column(summary: ColumnSummary) -> Document:
    low, high = _extremes(summary)
    column = summary.column
    return {
        "name": summary.name,
        "role": summary.role,
        "type": column and column.type,
        "missing": summary.missing,
        "min": low,
        "max": high,
        "categories": column and column.categories and list(column.categories),
        "unit": column and column.unit,
    }


def check_document(result: CheckResult) -> Document:
    ranges, name = result.ranges, result.data.schema.class_name
    bounds = zip(ranges.features.indices.tolist(), ranges.lows.tolist(), ranges.highs.tolist(), strict=True)
    return {
        **documents.opening("check"),
        **documents.subject(result.data, result.notes),
        "faults": [{key: getattr(fault, key) for key in _FAULT_KEYS} for fault in result.faults],
        "entries": result.entries,
        "density": result.density,
        "first_index": result.span[0],
        "labels": result.classes and [{"label": name(label), "rows": rows} for label, rows in result.classes.items()],
        "label_range": result.label_range,
        "ranges": [{"index": index, "min": low, "max": high} for index, low, high in bounds],
        "copies": result.copies._asdict(),
        "columns": result.columns and [_column(column) for column in result.columns],
    }


def _records(document: Document) -> list[Document]:
    """The lines of the CSV. A list has no cell there, and leaving it out of some lines would reorder the header."""
    columns = [{**column, "categories": None} for column in document["columns"] or ()]
    return list(document["faults"] or columns or document["ranges"])


REPORT = Report(show_check, check_document, _records)
