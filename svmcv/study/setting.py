"""The setting that the options mean for some data. A table gets a recipe unasked; an svmlight file only on request."""

from collections.abc import Iterator

from svmcv.data.dataset import Dataset
from svmcv.errors import UsageError
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes import data as data_notes
from svmcv.notes import suitability
from svmcv.notes.note import Note
from svmcv.recipe.recipe import Recipe, find_step, recipe_of
from svmcv.recipe.scaler import Scaler, measure_ranges
from svmcv.recipe.select import Select
from svmcv.recipe.step import Step
from svmcv.recipe.target import ScaleTarget
from svmcv.scoring.scorer import find_class
from svmcv.settings import Kernel, SvmType
from svmcv.study.request import ModelOptions


def check_options(options: ModelOptions) -> None:
    """Refuse what is wrong whatever the data."""
    if options.no_scale and options.scale:
        raise UsageError("--no-scale cannot be combined with --scale, --scale-range or --scaler.")
    if options.svm_type is SvmType.ONE_CLASS and (steps := _steps_that_read_labels(options)):
        option = steps[0].options()[0]
        raise UsageError(f"{option} compares features with labels, and a one-class SVM trains on one label alone.")
    suitability.require_coherent(_svm_as_given(options), recipe_of(options.scale, *_steps_that_read_labels(options)))


def choose_setting(options: ModelOptions, data: Dataset) -> tuple[Svm, Recipe]:
    """What the options leave open takes svm-train's defaults."""
    if options.svm_type is None and data.schema.columns:
        options = options._replace(svm_type=suitability.svm_type_for(data))
    check_options(options)
    svm = _svm_as_given(options)
    suitability.require_trainable(data, svm.svm_type)
    if options.scale_target and not svm.svm_type.regresses:
        raise UsageError(f"--scale-target applies only to regression, and not to -s {svm.svm_type.word}.")
    weights = {int(find_class("-w", name, data.classes, data.schema)): factor for name, factor in options.weights or ()}
    if len(weights) < len(options.weights or ()):
        raise UsageError("-w is given twice for one label.")
    encoded = sum(len(column.categories or [column]) for column in data.schema.columns) or data.features
    features = options.select if options.select and options.select < encoded else data.features
    svm = svm._replace(gamma=svm.gamma or 1 / features, weights=tuple(sorted(weights.items())))
    return svm, _recipe(options, svm.svm_type, data)


def for_any_rows(recipe: Recipe, data: Dataset) -> Recipe:
    """The recipe of a model that is kept."""
    if not data.schema.columns:
        return recipe
    from svmcv.recipe.table import column_steps

    return recipe_of(*{*recipe, *column_steps(data, for_new_rows=True)})


def vet_scaling(svm: Svm, recipe: Recipe, data: Dataset, memory: int) -> Iterator[Note]:
    """Refuse a scaling of svmlight rows that cannot be held, and remark on one that is missing or wasteful."""
    if data.schema.columns:
        return
    if scale := find_step(recipe, Scaler):
        if select := find_step(recipe, Select):
            data = select.fit(data).apply(data)
        scaling = scale.fit(data)
        suitability.require_room_to_scale(scaling, data, memory)
        yield from data_notes.fills_in(scaling, data)
    elif svm.kernel is not Kernel.PRECOMPUTED:
        yield from data_notes.unscaled(data, measure_ranges(data))


def _svm_as_given(options: ModelOptions) -> Svm:
    return Svm(**{field: getattr(options, field) for field in options.given if field in Svm._fields})


def _steps_that_read_labels(options: ModelOptions) -> list[Step]:
    classifies = (options.svm_type or SvmType.C_SVC).classifies
    steps: list[Step] = [Select(options.select, classifies)] if options.select else []
    if options.relevance:
        from svmcv.recipe.relevance import Relevance

        steps.append(Relevance(classifies))
    return steps


def _recipe(options: ModelOptions, svm_type: SvmType, data: Dataset) -> Recipe:
    columns = data.schema.columns
    scales = bool(columns) and not options.no_scale
    target = ScaleTarget() if options.scale_target or (scales and svm_type.regresses) else None
    if not columns:
        return recipe_of(*_steps_that_read_labels(options), options.scale, target)
    from svmcv.recipe.table import column_steps, default_scale

    scale = options.scale or (default_scale(data) if scales else None)
    return recipe_of(*column_steps(data), *_steps_that_read_labels(options), scale, target)
