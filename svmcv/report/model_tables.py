"""What `train` and `inspect` say about a model."""

from svmcv.formats.model import Model
from svmcv.jobs.inspect import InspectResult
from svmcv.jobs.train import TrainResult
from svmcv.learners.spelling import recipe_text, svm_text
from svmcv.report.page import Page
from svmcv.report.parts import setting_text
from svmcv.report.text import data_text
from svmcv.words import counted

_MAX_WEIGHTS = 15
_MAX_CLASSES = 30


def show_train(page: Page, result: TrainResult) -> None:
    page.line(data_text(result.data), "bold")
    page.line(setting_text(result.svm, result.recipe, result.data.schema))
    vectors = counted(result.model.support_vectors, "support vector")
    page.line(f"Wrote {result.request.output}, with {vectors}{' and the recipe' if result.recipe else ''}.")


def show_inspect(page: Page, result: InspectResult) -> None:
    model = result.model
    trained = f", trained on {counted(model.rows, 'row')}" if model.rows else ""
    page.line(f"{result.name}: {counted(len(model.vectors), 'support vector')}{trained}", "bold")
    # A file from svm-train does not record how it was trained.
    page.line(svm_text(model.svm, model.schema, () if model.rows else ("c", "nu", "p")))
    if model.recipe:
        page.line(f"Recipe: {recipe_text(tuple(fitted.step for fitted in model.recipe.steps))}")
    if model.needs_svmcv:
        page.line("It needs `svmcv predict`. For svm-predict, write the bare model with --libsvm.")
    else:
        page.line("It takes rows as they are, so svm-predict runs it too.")
    _show_classes(page, model)
    if result.weights:
        rows = [[str(feature), f"{weight:z.5g}"] for feature, weight in result.weights[:_MAX_WEIGHTS]]
        page.table(["feature", "weight"], rows, left=1 if model.schema.columns else 0)
        page.line()
        page.line(_about_weights(model, len(result.weights)))
    if result.libsvm:
        page.line()
        page.line(f"Wrote {result.libsvm}. Prepare its rows with `svmcv scale DATA -r {result.name}`.")


def _show_classes(page: Page, model: Model) -> None:
    sizes = sorted(zip(model.solution.labels.tolist(), model.solution.class_sizes.tolist(), strict=True))
    if sizes:
        rows = [[model.schema.class_text(label), f"{size:,}"] for label, size in sizes[:_MAX_CLASSES]]
        page.table(["class", "support vectors"], rows)
    if len(sizes) > _MAX_CLASSES:
        page.line(f"These are {_MAX_CLASSES} of the {len(sizes):,} classes; --format json has them all.")


def _about_weights(model: Model, count: int) -> str:
    if model.svm.classifies:
        text = f"A positive weight favours class {model.schema.class_text(model.solution.labels.max())}."
    else:
        text = "A positive weight raises the prediction."
    if model.recipe.for_features:
        text += " The weights apply to the features as the recipe prepares them."
    if count > _MAX_WEIGHTS:
        text += f" These are the largest of {count:,}; --format json has them all."
    return text
