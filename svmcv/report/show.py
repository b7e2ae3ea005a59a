"""One result, in the format that was asked for, on stdout."""

import json
import sys
from collections.abc import Callable
from typing import Any

from svmcv.jobs.check import CheckResult
from svmcv.jobs.compare import CompareResult
from svmcv.jobs.cv import CvResult
from svmcv.jobs.grid import GridResult
from svmcv.jobs.inspect import InspectResult
from svmcv.jobs.nested import NestedResult
from svmcv.jobs.train import TrainResult
from svmcv.report import classic, documents
from svmcv.report.delimited import DELIMITERS, document_lines

Result = CvResult | GridResult | NestedResult | CompareResult | TrainResult | InspectResult | CheckResult

_DOCUMENTS: dict[type, Callable[[Any], documents.Document]] = {
    CvResult: documents.cv_document,
    GridResult: documents.grid_document,
    NestedResult: documents.nested_document,
    CompareResult: documents.compare_document,
    TrainResult: documents.train_document,
    InspectResult: documents.inspect_document,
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
    from svmcv.report import check_table, compare_table, fold_tables, grid_table, model_tables
    from svmcv.report.page import Page

    page = Page(sys.stdout)
    match result:
        case CvResult():
            fold_tables.show_cv(page, result)
        case GridResult():
            grid_table.show_grid(page, result, top)
        case NestedResult():
            fold_tables.show_nested(page, result)
        case CompareResult():
            compare_table.show_compare(page, result)
        case TrainResult():
            model_tables.show_train(page, result)
        case InspectResult():
            model_tables.show_inspect(page, result)
        case CheckResult():
            check_table.show_check(page, result)
