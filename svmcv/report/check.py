"""The report of `check`."""

import numpy as np

from svmcv.jobs.check import CheckResult
from svmcv.report import documents
from svmcv.report.documents import Document
from svmcv.report.page import Page
from svmcv.report.show import Report
from svmcv.report.text import data_text
from svmcv.words import counted

_MAX_LINES = 30


def show_check(page: Page, result: CheckResult) -> None:
    page.log(map(str, result.faults))
    if result.faults:
        page.line()
    page.line(data_text(result.data), "bold")
    faults = f"{counted(len(result.faults), 'faulty line')}, left out of these figures" if result.faults else ""
    page.line(faults or "No faulty lines")
    if result.label_range is None:
        return
    page.line()
    facts = [
        ("Labels", "{:.10g} to {:.10g}".format(*result.label_range), "" if result.classes else "as for regression")
    ]
    if result.density is not None:
        facts.append(("Indices", "{} to {}".format(*result.span), f"{len(result.ranges.features):,} in use"))
        facts.append(("Density", f"{100 * result.density:.3g}%", f"{result.entries:,} values"))
    if copies := result.copies.rows:
        facts.append(("Copies", counted(copies, "row"), "have the features of another; see --groups copies"))
    page.facts(facts)
    if result.classes:
        largest = sorted(result.classes.items(), key=lambda item: -item[1])[:_MAX_LINES]
        rows = [
            [result.data.schema.class_text(label), f"{size:,}", f"{size / result.data.rows:.2%}"]
            for label, size in sorted(largest)
        ]
        page.table(["class", "rows", "share"], rows)
        if len(result.classes) > _MAX_LINES:
            page.line(f"These are the {_MAX_LINES} largest classes; --format json has them all.")
    features, lows, highs = result.ranges
    shown = np.argsort(highs - lows, kind="stable")
    if len(shown) > _MAX_LINES:
        shown = np.concatenate((shown[:5], shown[-5:]))
    if len(shown):
        rows = [[str(features.indices[i]), f"{lows[i]:.10g}", f"{highs[i]:.10g}"] for i in np.sort(shown)]
        page.table(["feature", "min", "max"], rows)
    if len(shown) < len(features):
        page.line("These are the 5 narrowest and 5 widest ranges; --format json has them all.")


def check_document(result: CheckResult) -> Document:
    ranges, name = result.ranges, result.data.schema.class_name
    bounds = zip(ranges.features.indices.tolist(), ranges.lows.tolist(), ranges.highs.tolist(), strict=True)
    return {
        **documents.opening("check"),
        **documents.subject(result.data, result.notes),
        "faults": [fault._asdict() for fault in result.faults],
        "entries": result.entries,
        "density": result.density,
        "first_index": result.span[0],
        "labels": result.classes and [{"label": name(label), "rows": rows} for label, rows in result.classes.items()],
        "label_range": result.label_range,
        "ranges": [{"index": index, "min": low, "max": high} for index, low, high in bounds],
        "copies": result.copies._asdict(),
    }


REPORT = Report(show_check, check_document, lambda document: document["faults"] or document["ranges"])
