"""CSV and TSV carry what the JSON carries, at full precision."""

import pytest

from svmcv.report.delimited import lines
from tests.support import CANCER, DIABETES, IRIS, SMALL_GRID, records, result, run


def parsed(text):
    try:
        return float(text)
    except ValueError:
        return {"": None, "true": True, "false": False}.get(text, text)


@pytest.mark.parametrize(("form", "delimiter"), [("csv", ","), ("tsv", "\t")])
@pytest.mark.parametrize(
    ("command", "items"),
    [
        (["cv", DIABETES, "-s", 3, "--metric", "r2", "-c", 0.001], "folds"),
        (["cv", IRIS, "-k", 70], "folds"),
        (["nested", IRIS, *SMALL_GRID, "-k", 2], "folds"),
        (["grid", CANCER, "-s", 1, "-g", 1, "-k", 2, "--nu-range", "0.3,0.9,0.3"], "cells"),
        (["compare", IRIS, "--model", "rbf", "--model", "-t 0 --scale-range 0,1"], "models"),
    ],
)
def test_each_item_of_the_json_is_a_line(command, items, form, delimiter):
    found, rows = result(*command), records(run(*command, "-f", form).stdout, delimiter)
    for item, row in zip(found[items], rows, strict=True):
        expected = {key: value for key, value in item.items() if key not in ("folds", "settings", "copies", "scores")}
        expected |= {f"fold{n}": score for n, score in enumerate(item.get("folds", ()), 1)}
        expected |= {"pooled": found["score"]} if items == "folds" else {}
        expected |= {"best": item == found["best"]} if items == "cells" else {}
        assert {key: parsed(row[key]) for key in expected} == expected


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1"])
def test_text_cannot_start_a_spreadsheet_formula(text):
    [row] = records(lines([["text", "number"], [text, -0.5]], ","))
    assert row["text"][0] not in "=+-@\t\r"
    assert row["number"] == "-0.5"
