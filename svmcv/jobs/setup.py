"""What every command that trains starts from: the data, and a setting and a scorer that are known to suit it."""

from collections.abc import Collection
from contextlib import closing
from typing import NamedTuple

from svmcv.data.dataset import Dataset
from svmcv.data.summary import Summary
from svmcv.engine.evaluate import Engine, Shortfall
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import UsageError
from svmcv.formats.rows import read_rows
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
from svmcv.scoring.scorer import Scorer, choose_scorer, find_class
from svmcv.settings import Kernel, Machine, SvmType


class Setup(NamedTuple):
    experiment: Experiment
    machine: Machine
    data: Dataset
    svm: Svm
    recipe: Recipe
    scorer: Scorer

    @property
    def summary(self) -> Summary:
        return Summary.of(self.data, has_classes=not self.svm.svm_type.regresses)

    def engine(self, observer: Observer) -> closing[Engine]:
        def warn(shortfall: Shortfall) -> None:
            observer.announce([no_matrix(shortfall)])

        return closing(Engine(self.data, self.experiment.resources, self.machine, observer.progress, warn))

    def notes(self, searched: Collection[str] = ()) -> list[Note]:
        """On the data and the setting. `searched` names the parameters that will vary."""
        return [
            *data_notes.about_reading(self.data),
            *vet_scaling(self.svm, self.recipe, self.data, self.machine.memory),
            *data_notes.target_units(self.data, self.svm, self.recipe, searched),
            *data_notes.ignored_options(self.svm, self.experiment.model.given),
            *(() if self.scorer.threshold else data_notes.undone_weights(self.svm)),
        ]


def set_up(experiment: Experiment) -> Setup:
    machine = local_machine(experiment.resources.jobs, experiment.resources.memory)
    options = experiment.model
    normal = experiment.scoring.normal
    if normal is not None:
        if options.svm_type not in (None, SvmType.ONE_CLASS):
            raise UsageError("--normal applies only to -s one-class.")
        options = options._replace(svm_type=SvmType.ONE_CLASS)
    check_options(options)  # without waiting for a large file
    all_normal = options.svm_type is SvmType.ONE_CLASS and normal is None
    data = read_rows(experiment.source, machine.memory, default_label=1.0 if all_normal else None)
    data = rows_for_kernel(data, options.kernel, machine.memory)
    if normal is not None:
        data = data.with_normal(find_class("--normal", normal, data.classes, data.schema))
    svm, recipe = choose_setting(options, data)
    return Setup(
        experiment, machine, data, svm, recipe, choose_scorer(experiment.scoring, svm, data.classes, data.schema)
    )


def rows_for_kernel(data: Dataset, kernel: Kernel | None, memory: int) -> Dataset:
    """The rows as this kernel reads them. A precomputed kernel is refused by all others."""
    if data.schema.columns:
        if kernel is Kernel.PRECOMPUTED:
            raise UsageError("-t 4 needs svmlight rows that start with serial numbers, and not a table.")
        return data
    if kernel is Kernel.PRECOMPUTED:
        return kernel_rows(data, memory)
    suitability.refuse_kernel_rows(data)
    return data
