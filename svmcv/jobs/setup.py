"""What every command that trains starts from: the data, and a setting and a scorer that are known to suit it."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.engine.evaluate import Engine
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import UsageError
from svmcv.formats.source import Source, read_rows
from svmcv.formats.svmlight.precomputed import kernel_rows
from svmcv.jobs.requests import Experiment, ModelOptions
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes import data as data_notes
from svmcv.notes import suitability
from svmcv.notes.note import Note
from svmcv.progress import Progress
from svmcv.recipe.recipe import Recipe, find_step, recipe_of
from svmcv.recipe.scale import Scale, measure_ranges
from svmcv.scoring.scorer import Scorer, choose_scorer, find_class
from svmcv.settings import Kernel, Machine


class Setup(NamedTuple):
    experiment: Experiment
    machine: Machine
    data: Dataset
    svm: Svm
    recipe: Recipe
    scorer: Scorer

    def engine(self, progress: Progress) -> closing[Engine]:
        return closing(Engine(self.data, self.experiment.resources, self.machine, progress))

    def notes(self) -> list[Note]:
        """On the data and the setting."""
        return [
            *data_notes.skipped_lines(self.data),
            *vet_scaling(self.svm, self.recipe, self.data, self.machine.memory),
            *data_notes.ignored_options(self.svm, self.experiment.model.given),
        ]


def set_up(experiment: Experiment) -> Setup:
    machine = local_machine(experiment.resources.jobs, experiment.resources.memory)
    suitability.require_coherent(*_as_given(experiment.model))  # without waiting for a large file
    data = read_training_rows(experiment.source, experiment.model.kernel, machine.memory)
    svm, recipe = choose_setting(experiment.model, data)
    scorer = choose_scorer(experiment.scoring, svm.svm_type, data.classes if svm.classifies else (), data.schema)
    return Setup(experiment, machine, data, svm, recipe, scorer)


def read_training_rows(source: Source, kernel: Kernel | None, memory: int) -> Dataset:
    return fit_for_kernel(read_rows(source, memory), kernel, memory)


def fit_for_kernel(data: Dataset, kernel: Kernel | None, memory: int) -> Dataset:
    """The rows as this kernel reads them. A precomputed kernel is refused by all others."""
    if kernel is Kernel.PRECOMPUTED:
        return kernel_rows(data, memory)
    suitability.refuse_kernel_rows(data)
    return data


def choose_setting(options: ModelOptions, data: Dataset) -> tuple[Svm, Recipe]:
    """The setting that the options mean for this data, with svm-train's defaults for the rest."""
    svm, recipe = _as_given(options)
    suitability.require_coherent(svm, recipe)
    suitability.require_trainable(data, svm.svm_type)
    weights = {int(find_class("-w", name, data.classes, data.schema)): factor for name, factor in options.weights or ()}
    if len(weights) < len(options.weights or ()):
        raise UsageError("-w is given twice for one label.")
    return svm._replace(gamma=svm.gamma or 1 / data.features, weights=tuple(sorted(weights.items()))), recipe


def _as_given(options: ModelOptions) -> tuple[Svm, Recipe]:
    return Svm(**{field: getattr(options, field) for field in options.given if field in Svm._fields}), recipe_of(
        options.scale
    )


def vet_scaling(svm: Svm, recipe: Recipe, data: Dataset, memory: int) -> Iterator[Note]:
    """Refuse a scaling that cannot be held, and remark on one that is missing or wasteful."""
    if scale := find_step(recipe, Scale):
        scaling = scale.fit(data)
        suitability.require_room_to_scale(scaling, data, memory)
        yield from data_notes.fills_in(scaling, data)
    elif svm.kernel is not Kernel.PRECOMPUTED:
        yield from data_notes.unscaled(data, measure_ranges(data))
