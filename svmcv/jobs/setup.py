"""What every command that trains starts from: the data, and a setting and a scorer that are known to suit it."""

from contextlib import closing
from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.engine.evaluate import Engine, Shortfall
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import UsageError
from svmcv.formats.source import Source, read_rows
from svmcv.formats.svmlight.precomputed import kernel_rows
from svmcv.jobs.observer import Observer
from svmcv.jobs.requests import Experiment
from svmcv.jobs.setting import check_options, choose_setting, vet_scaling
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes import data as data_notes
from svmcv.notes import suitability
from svmcv.notes.note import Note
from svmcv.notes.scores import no_matrix
from svmcv.recipe.recipe import Recipe
from svmcv.scoring.scorer import Scorer, choose_scorer
from svmcv.settings import Kernel, Machine


class Setup(NamedTuple):
    experiment: Experiment
    machine: Machine
    data: Dataset
    svm: Svm
    recipe: Recipe
    scorer: Scorer

    def engine(self, observer: Observer) -> closing[Engine]:
        def warn(shortfall: Shortfall) -> None:
            observer.announce([no_matrix(shortfall)])

        return closing(Engine(self.data, self.experiment.resources, self.machine, observer.progress, warn))

    def notes(self) -> list[Note]:
        """On the data and the setting."""
        return [
            *data_notes.about_reading(self.data),
            *vet_scaling(self.svm, self.recipe, self.data, self.machine.memory),
            *data_notes.ignored_options(self.svm, self.experiment.model.given),
        ]


def set_up(experiment: Experiment) -> Setup:
    machine = local_machine(experiment.resources.jobs, experiment.resources.memory)
    check_options(experiment.model)  # without waiting for a large file
    data = read_training_rows(experiment.source, experiment.model.kernel, machine.memory)
    svm, recipe = choose_setting(experiment.model, data)
    scorer = choose_scorer(experiment.scoring, svm.svm_type, data.classes if svm.classifies else (), data.schema)
    return Setup(experiment, machine, data, svm, recipe, scorer)


def read_training_rows(source: Source, kernel: Kernel | None, memory: int) -> Dataset:
    return fit_for_kernel(read_rows(source, memory), kernel, memory)


def fit_for_kernel(data: Dataset, kernel: Kernel | None, memory: int) -> Dataset:
    """The rows as this kernel reads them. A precomputed kernel is refused by all others."""
    if data.schema.columns:
        if kernel is Kernel.PRECOMPUTED:
            raise UsageError("-t 4 needs svmlight rows that start with serial numbers, and not a table.")
        return data
    if kernel is Kernel.PRECOMPUTED:
        return kernel_rows(data, memory)
    suitability.refuse_kernel_rows(data)
    return data
