"""The report of `train`."""

from svmcv.jobs.train import TrainResult
from svmcv.learners.spelling import plain_values
from svmcv.report import documents
from svmcv.report.documents import Document
from svmcv.report.page import Page
from svmcv.report.parts import show_data, show_deciding, show_setting
from svmcv.report.show import Report
from svmcv.report.text import solver_text
from svmcv.scoring.selection import selection_shares
from svmcv.words import counted


def show_train(page: Page, result: TrainResult) -> None:
    show_data(page, result.study.summary)
    show_setting(page, result.study.svm, result.study.recipe, result.study.data.schema, more=solver_text(result.study))
    show_deciding(page, result.study.data.schema, result.trained.model.threshold)
    vectors = counted(len(result.trained.model.vectors), "support vector")
    page.line(f"Wrote {result.output}, with {vectors}{' and the recipe' if result.study.recipe else ''}.")


def train_document(result: TrainResult) -> Document:
    schema, threshold = result.study.data.schema, result.trained.model.threshold
    selected = [each._asdict() for each in selection_shares([result.trained.model.recipe], schema)]
    return {
        **documents.opening("train"),
        **documents.subject(result.study.summary, result.notes),
        "settings": plain_values(result.study.svm, result.study.recipe, schema)
        | documents.deciding_keys(schema, threshold),
        "seed": result.study.experiment.resampling.seed,
        "model": result.output,
        "support_vectors": len(result.trained.model.vectors),
        **({"threshold": threshold.value} if threshold else {}),
        **({"selected": selected} if selected else {}),
        "engine": result.study.engine.used,
    }


REPORT = Report(show_train, train_document)
