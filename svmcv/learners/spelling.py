"""A setting as a person reads it, as JSON has it, and as a command line asks for it."""

from collections.abc import Collection

from svmcv.data.schema import Schema
from svmcv.learners.libsvm.svm import LETTERS, SYMBOLS, Svm
from svmcv.recipe.recipe import Recipe
from svmcv.words import number_text


def svm_text(svm: Svm, schema: Schema, hidden: Collection[str] = ()) -> str:
    """The numbers named in `hidden`, such as those that a search varies, are left out."""
    parts = [svm.svm_type.word, f"{svm.kernel.word} kernel"]
    for field, symbol in (SYMBOLS | {"degree": "degree", "coef0": "coef0"}).items():
        if svm.uses(field) and field not in hidden:
            parts.append(f"{symbol} = {getattr(svm, field):.6g}")
    parts += [f"weight {weight:g} on class {schema.class_text(label)}" for label, weight in svm.weights]
    if svm.balanced:
        parts.append("balanced")
    if svm.probability:
        parts.append("with probabilities")
    return ", ".join(parts)


def recipe_text(recipe: Recipe) -> str:
    return ", ".join(step.describe() for step in recipe)


def plain_values(svm: Svm, recipe: Recipe, schema: Schema) -> dict[str, object]:
    """The setting in JSON. Of the steps, only `scale` has a key even when it is absent."""
    return {
        **svm._asdict(),
        "svm_type": svm.svm_type.word,
        "kernel": svm.kernel.word,
        "weights": {schema.class_text(label): weight for label, weight in svm.weights},
        "scale": None,
        **{step.key: step.plain_value() for step in recipe},
    }


def setting_options(svm: Svm, recipe: Recipe, schema: Schema, always: Collection[str] = ()) -> list[str]:
    """The options that give exactly this setting, in svm-train's spelling where it has one.

    A number that has its default value is left out, unless it is named in `always`.
    """
    default, words = Svm(), []
    for field, option in ({"svm_type": "-s", "kernel": "-t"} | LETTERS).items():
        if svm.uses(field) and (field in always or getattr(svm, field) != getattr(default, field)):
            words += [option, number_text(getattr(svm, field))]
    for label, weight in svm.weights:
        name = schema.class_text(label)
        factor = number_text(weight)
        words += ["--weight", f"{name}={factor}"] if schema.classes else [f"-w{name}", factor]
    if not svm.shrinking:
        words += ["-h", "0"]
    if svm.probability:
        words += ["-b", "1"]
    if svm.balanced:
        words.append("--balanced")
    return words + [word for step in recipe for word in step.options()]
