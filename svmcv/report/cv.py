"""The report of `cv`."""

from svmcv.jobs.cv import CvResult
from svmcv.report import classic, documents
from svmcv.report.documents import Document
from svmcv.report.findings import finding_keys
from svmcv.report.fold_tables import fold_records, show_folds, show_totals
from svmcv.report.page import Page
from svmcv.report.parts import show_heading
from svmcv.report.show import Report


def show_cv(page: Page, result: CvResult) -> None:
    show_heading(page, result.run)
    show_folds(page, result.run, result.assessment, {})
    show_totals(page, result.run, result.assessment, result.evidence, [])


def cv_document(result: CvResult) -> Document:
    run = result.run
    return (
        documents.scored("cv", run)
        | documents.assessed(run, result.assessment)
        | documents.method_keys(run)
        | documents.copies_keys(result.evidence.copies)
        | finding_keys(result.assessment, result.evidence, run.study.data.schema)
    )


REPORT = Report(
    show_cv, cv_document, fold_records, lambda result: classic.cv_lines(result.run, result.assessment.pooled)
)
