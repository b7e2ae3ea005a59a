"""The report of `inspect`."""

from collections.abc import Iterator

from svmcv.formats.model import Model
from svmcv.formats.origin import Origin
from svmcv.jobs.inspect import InspectResult
from svmcv.learners.libsvm.svm import SYMBOLS
from svmcv.learners.spelling import plain_values, svm_text
from svmcv.report import documents
from svmcv.report.delimited import Records
from svmcv.report.documents import Document
from svmcv.report.findings import interval_text
from svmcv.report.page import Page
from svmcv.report.parts import show_deciding, show_recipe
from svmcv.report.show import Report
from svmcv.report.text import score_text
from svmcv.scoring.metrics import METRICS
from svmcv.scoring.selection import selection_shares
from svmcv.words import counted, figure_text, listed

_MAX_WEIGHTS = 15
_MAX_CLASSES = 30


def show_inspect(page: Page, result: InspectResult) -> None:
    model = result.model
    trained = f", trained on {counted(model.rows, 'row')}" if model.rows else ""
    page.line(f"{result.name}: {counted(len(model.vectors), 'support vector')}{trained}", "bold")
    # A file from svm-train does not record how it was trained.
    page.line(svm_text(model.svm, model.schema, () if model.rows else ("c", "nu", "p")))
    show_recipe(page, tuple(fitted.step for fitted in model.recipe.steps))
    if columns := model.schema.columns:
        page.line(f"It predicts {model.schema.label} from {listed([column.name for column in columns], 30)}.")
    if selected := selection_shares([model.recipe], model.schema):
        page.line(f"It selected {listed([str(each.feature) for each in selected], 30)}.")
    show_deciding(page, model.schema, model.threshold)
    if model.needs_svmcv and model.version == 1:
        page.line("It needs `svmcv predict`, but it has format 1, which svm-predict runs all the same, and wrongly.")
        page.line("Train it again, or write the bare model with --libsvm.")
    elif model.needs_svmcv:
        page.line("It needs `svmcv predict`. For svm-predict, write the bare model with --libsvm.")
    else:
        page.line("It takes rows as they are, so svm-predict runs it too.")
    if model.origin:
        _show_origin(page, model.origin)
    _show_classes(page, model)
    if result.weights:
        rows = [[str(feature), figure_text(weight)] for feature, weight in result.weights[:_MAX_WEIGHTS]]
        page.table(["feature", "weight"], rows, left=1 if model.schema.columns else 0)
        page.line()
        page.line(_about_weights(model, len(result.weights)))
    if result.libsvm:
        page.line()
        page.line(" ".join([f"Wrote {result.libsvm}.", *_about_export(model, result.name)]))


def _show_origin(page: Page, origin: Origin) -> None:
    page.line()
    if origin.metric in METRICS:
        metric = METRICS[origin.metric]
        interval = f" (95% interval {interval_text(origin.interval, metric)})" if origin.interval else ""
        page.line(f"{metric.title} to expect on new rows: {score_text(origin.score, metric)}{interval}")
    versions = origin.versions
    page.line(f"Made by svmcv {versions['svmcv']} (LIBSVM {versions['libsvm']}), with seed {origin.seed}:")
    page.line(origin.command, wrap=False)
    page.line(f"Data SHA-256: {origin.data_sha256}", wrap=False)


def _about_export(model: Model, name: str) -> Iterator[str]:
    schema = model.schema
    if model.recipe.for_features or schema.columns or schema.normal is not None:
        yield f"Prepare its rows with `svmcv scale DATA -r {name}`."
    if schema.classes:
        labels = [1, -1] if schema.normal is not None else sorted(model.solution.labels.tolist())
        yield f"Its labels are {listed([f'{label} = {schema.class_text(label)}' for label in labels], _MAX_CLASSES)}."
    if model.threshold:
        yield "Run svm-predict without -b 1, which would pass over the threshold."


def _show_classes(page: Page, model: Model) -> None:
    sizes = sorted(zip(model.solution.labels.tolist(), model.solution.class_sizes.tolist(), strict=True))
    if sizes:
        rows = [[model.schema.class_text(label), f"{size:,}"] for label, size in sizes[:_MAX_CLASSES]]
        page.table(["class", "support vectors"], rows)
    if len(sizes) > _MAX_CLASSES:
        page.line(f"These are {_MAX_CLASSES} of the {len(sizes):,} classes; --format json has them all.")


def _about_weights(model: Model, count: int) -> str:
    if model.svm.classifies:
        text = f"A positive weight favours class {model.schema.class_text(int(model.solution.labels.max()))}."
    else:
        text = "A positive weight raises the prediction."
    if model.recipe.for_features:
        text += " The weights apply to the features as the recipe prepares them."
    if count > _MAX_WEIGHTS:
        text += f" These are the largest of {count:,}; --format json has them all."
    return text


def inspect_document(result: InspectResult) -> Document:
    model, solution = result.model, result.model.solution
    settings = plain_values(model.svm, tuple(fitted.step for fitted in model.recipe.steps), model.schema)
    if not model.rows:  # the file does not record how it was trained
        settings |= dict.fromkeys({*SYMBOLS, "tolerance", "shrinking", "weights", "balanced"} - {"gamma"})
        settings["probability"] = bool(len(solution.prob_a) or len(solution.density_marks))
    sizes = sorted(zip(solution.labels.tolist(), solution.class_sizes.tolist(), strict=True))
    return {
        **documents.opening("inspect"),
        "model": result.name,
        "notes": [],
        "format_version": model.version,
        "needs_svmcv": model.needs_svmcv,
        "settings": settings | documents.deciding_keys(model.schema, model.threshold),
        "rows": model.rows,
        "support_vectors": len(model.vectors),
        "classes": [{"label": model.schema.class_name(label), "support_vectors": size} for label, size in sizes]
        or None,
        "columns": [column.described() for column in model.schema.columns] or None,
        "recipe": model.recipe.stored(),
        "threshold": model.threshold and model.threshold.value,
        "weights": None if result.weights is None else [weight._asdict() for weight in result.weights],
        "selected": [each._asdict() for each in selection_shares([model.recipe], model.schema)] or None,
        "origin": model.origin and model.origin._asdict(),
    }


def _records(document: Document) -> Records:
    return document["weights"] or document["classes"] or [{"support_vectors": document["support_vectors"]}]


REPORT = Report(show_inspect, inspect_document, _records)
