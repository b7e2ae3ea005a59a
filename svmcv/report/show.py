"""One result, in the format that was asked for, on stdout."""

import json
import sys
from collections.abc import Callable
from typing import Any

from svmcv.report import classic, documents
from svmcv.report.delimited import DELIMITERS, document_lines
from svmcv.study.check import CheckResult
from svmcv.study.compare import CompareResult
from svmcv.study.cv import CvResult
from svmcv.study.final import TrainResult
from svmcv.study.grid import GridResult
from svmcv.study.nested import NestedResult

Result = CvResult | GridResult | NestedResult | CompareResult | TrainResult | CheckResult

_DOCUMENTS: dict[type, Callable[[Any], documents.Document]] = {
    CvResult: documents.cv_document,
    GridResult: documents.grid_document,
    NestedResult: documents.nested_document,
    CompareResult: documents.compare_document,
    TrainResult: documents.train_document,
    CheckResult: documents.check_document,
}


def show(result: Result, form: str, top: int = 0) -> None:
    if form == "table":
        _show_table(result, top)
    elif form == "libsvm" and isinstance(result, GridResult | CvResult | NestedResult):
        lines = classic.grid_lines(result) if isinstance(result, GridResult) else classic.cv_lines(result)
        sys.stdout.writelines(f"{line}\n" for line in lines)
    elif form == "json":
        sys.stdout.write(json.dumps(_DOCUMENTS[type(result)](result), allow_nan=False) + "\n")
    else:
        sys.stdout.write(document_lines(_DOCUMENTS[type(result)](result), DELIMITERS[form]))
    sys.stdout.flush()


def _show_table(result: Result, top: int) -> None:
    from svmcv.report import check_table, grid_table, tables
    from svmcv.report.page import Page

    page = Page(sys.stdout)
    match result:
        case CvResult():
            tables.show_cv(page, result)
        case GridResult():
            grid_table.show_grid(page, result, top)
        case NestedResult():
            tables.show_nested(page, result)
        case CompareResult():
            tables.show_compare(page, result)
        case TrainResult():
            tables.show_train(page, result)
        case CheckResult():
            check_table.show_check(page, result)
