"""Refuses data and settings on which LIBSVM would give a plausible score for the wrong question."""

from svmcv.data.dataset import Dataset
from svmcv.data.labels import MAX_CLASSES, are_surely_classes, are_surely_quantities, unfit_for_classes
from svmcv.errors import DataError, UsageError
from svmcv.formats.svmlight.precomputed import looks_precomputed
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes.data import fills_in
from svmcv.recipe.recipe import Recipe
from svmcv.recipe.scale import RangeScaling
from svmcv.recipe.scaler import FittedScaler
from svmcv.settings import Kernel, SvmType
from svmcv.words import listed, number_text, size_text

_MAX_FILLED = 20_000_000
_SCALED_BYTES = 60  # for each entry: itself, LIBSVM's node, and its layout for products


def refuse_kernel_rows(data: Dataset) -> None:
    if looks_precomputed(data):
        raise DataError(
            f"{data.name}, line {data.lines[0]}: '0:{number_text(data.values[0])}': the rows start with serial "
            "numbers, so this is a precomputed kernel. It needs -t 4, and cannot be scaled."
        )


def require_class_labels(data: Dataset) -> None:
    if (unfit := unfit_for_classes(data.labels)).any():
        row = unfit.argmax()
        raise DataError(
            f"{data.name}, line {data.lines[row]}: '{number_text(data.labels[row])}': a class label is a whole "
            "number within 32 bits. For regression use -s epsilon-svr."
        )


def svm_type_for(data: Dataset) -> SvmType:
    """The kind of SVM that the labels call for, where they leave no doubt."""
    if are_surely_classes(data):
        return SvmType.C_SVC
    if are_surely_quantities(data):
        return SvmType.EPSILON_SVR
    holder = f"the column {data.schema.label}" if data.schema.columns else f"the label of {data.name}"
    raise UsageError(
        f"{holder} has {len(data.classes):,} different whole numbers, which could be "
        "quantities or classes. Add -s epsilon-svr for regression, or -s c-svc for classes."
    )


def require_trainable(data: Dataset, svm_type: SvmType) -> None:
    if not len(data.values):
        raise DataError(f"{data.name}: no row has a feature. Write each row as: label index:value index:value ...")
    if svm_type.regresses and data.schema.classes:
        raise UsageError(
            f"-s {svm_type.word} predicts numbers, but the column {data.schema.label} holds names of classes."
        )
    if svm_type is SvmType.ONE_CLASS and data.schema.classes and data.schema.normal is None:
        raise UsageError(
            f"-s one-class needs to know which class is normal. Name it with --normal: {listed(data.schema.classes)}."
        )
    if not svm_type.classifies:
        return
    require_class_labels(data)
    if len(data.classes) == 1:
        raise DataError(
            f"{data.name}: every row has the label {data.schema.class_text(data.labels[0])}, so there is only one "
            "class. Add rows of another, or look for outliers with -s one-class."
        )
    if len(data.classes) > MAX_CLASSES:
        raise DataError(
            f"{data.name}: {len(data.classes):,} classes are past the limit of {MAX_CLASSES:,}. "
            "For regression use -s epsilon-svr."
        )


def require_coherent(svm: Svm, recipe: Recipe) -> None:
    """Refuse options that LIBSVM would pass over."""
    if (svm.weights or svm.balanced) and svm.svm_type is not SvmType.C_SVC:
        name = "--balanced" if svm.balanced else "-w"
        raise UsageError(f"{name} has no effect with -s {svm.svm_type.word}: LIBSVM weights only c-svc.")
    if svm.kernel is Kernel.PRECOMPUTED and (steps := [step for step in recipe if step.changes_features]):
        raise UsageError(f"{steps[0].options()[0]} cannot be combined with -t 4: a precomputed kernel has no features.")


def require_room_to_scale(scaling: FittedScaler, data: Dataset, memory: int) -> None:
    entries = scaling.entries(data)
    if any(fills_in(scaling, data)) and (entries > _MAX_FILLED or entries * _SCALED_BYTES > memory):
        raise DataError(
            f"{data.name}: this scaling would make the sparse rows dense, from {len(data.values):,} entries to "
            f"{entries:,}. Use --scaler standard, which keeps zeros. For features from 0 up, so does --scale-range 0,1."
        )
    if entries * _SCALED_BYTES > memory:
        raise DataError(
            f"{data.name}: scaling needs {size_text(entries * _SCALED_BYTES)}, past the memory limit of "
            f"{size_text(memory)}. Raise --memory."
        )


def require_variation(scaling: RangeScaling, data: Dataset) -> None:
    if not len(scaling.features):
        cause = "it has only one row" if len(data) == 1 else "no feature varies"
        raise DataError(
            f"{data.name}: {cause}, so there are no ranges to scale by. Scale new rows by the training rows' ranges, "
            "with -r RANGES or -r MODEL."
        )
