"""A study: one command's rows, a setting and a scorer that are known to suit them, and the workers that run it."""

from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from svmcv.data.copies import row_signatures
from svmcv.data.dataset import Dataset, Ints, first_seen_codes
from svmcv.data.summary import Summary
from svmcv.engine.evaluate import Engine
from svmcv.engine.workers.limits import local_machine
from svmcv.errors import UsageError
from svmcv.formats.groups import read_groups
from svmcv.formats.rows import read_rows
from svmcv.formats.source import ROWS
from svmcv.formats.svmlight.precomputed import kernel_rows
from svmcv.learners.setting import Setting
from svmcv.notes import data as data_notes
from svmcv.notes import flattery, suitability
from svmcv.notes.note import Note
from svmcv.notes.scores import compiling, long_run
from svmcv.progress import Progress
from svmcv.scoring.scorer import choose_scorer, find_class
from svmcv.settings import Kernel, SvmType
from svmcv.splits.forward import Timeline
from svmcv.splits.options import SplitOptions
from svmcv.splits.splitter import Splitter
from svmcv.study.request import Experiment
from svmcv.study.setting import check_options, choose_setting, vet_scaling

if TYPE_CHECKING:  # only a search loads it
    from svmcv.search.journal import Journal


class Study(ExitStack):
    """Use it in a `with` block, at whose end its workers stop and its journal is closed."""

    def __init__(
        self, experiment: Experiment, progress: Progress, on_note: Callable[[Note], None], data: Dataset | None = None
    ) -> None:
        """It reads the experiment's rows, unless it is given the `data`."""
        super().__init__()
        self.experiment = experiment
        self.progress = progress
        self.machine = local_machine(experiment.resources.jobs, experiment.resources.memory)
        self.journal: Journal | None = None
        self.notes: list[Note] = []
        self._on_note = on_note
        options, normal = experiment.model, experiment.scoring.normal
        if normal is not None:
            if options.svm_type not in (None, SvmType.ONE_CLASS):
                raise UsageError("--normal applies only to -s one-class.")
            options = options._replace(svm_type=SvmType.ONE_CLASS)
        check_options(options)  # without waiting for a large file
        all_normal = options.svm_type is SvmType.ONE_CLASS and normal is None
        if data is None:
            data = read_rows(
                experiment.source,
                self.machine.memory,
                default_label=1.0 if all_normal else None,
                hashed=bool(experiment.command),
            )
        data = rows_for_kernel(data, options.kernel, self.machine.memory)
        if normal is not None:
            data = data.with_normal(find_class("--normal", normal, data.classes, data.schema))
        self.data = data
        self.svm, self.recipe = choose_setting(options, data)
        self.scorer = choose_scorer(experiment.scoring, self.svm, data.classes, data.schema)

    @property
    def setting(self) -> Setting:
        return Setting(self.svm, self.recipe)

    @property
    def summary(self) -> Summary:
        return Summary.of(self.data, has_classes=not self.svm.svm_type.regresses)

    @property
    def has_kernel_rows(self) -> bool:
        return self.svm.kernel is Kernel.PRECOMPUTED

    @cached_property
    def copy_of(self) -> Ints:
        """A number for each row, which it shares with the rows that have the same features."""
        return first_seen_codes(row_signatures(self.data, kernel_rows=self.has_kernel_rows))

    @cached_property
    def splitter(self) -> Splitter:
        resampling, data = self.experiment.resampling, self.data
        stratified = self.svm.classifies or (data.schema.normal is not None and len(data.classes) > 1)
        if resampling.stratify and not stratified:
            raise UsageError("--stratify applies only to classes.")
        if resampling.rebalance and not self.svm.classifies:
            raise UsageError("--rebalance applies only to classification.")
        return make_splitter(
            data, resampling, self.machine.memory, stratified=stratified, kernel_rows=self.has_kernel_rows
        )

    @cached_property
    def engine(self) -> Engine:
        resources = self.experiment.resources
        engine = Engine(
            self.data,
            resources,
            self.machine,
            self.progress,
            lambda run: self.announce([long_run(run)]),
            lambda: self._on_note(compiling()),
        )
        self.callback(engine.close)
        return engine

    def announce(self, notes: Iterable[Note]) -> None:
        """Tell notes that are known before the result. The result lists them too."""
        for note in list(notes):
            if note not in self.notes:
                self.notes.append(note)
                self._on_note(note)

    def leak_notes(self) -> Iterable[Note]:
        return (
            () if self.has_kernel_rows else flattery.telling_columns(self.data, regression=self.svm.svm_type.regresses)
        )

    def setting_notes(self, searched: Collection[str] = ()) -> list[Note]:
        """The notes on the data and the setting. `searched` names the parameters that will vary."""
        return [
            *data_notes.about_reading(self.data),
            *vet_scaling(self.svm, self.recipe, self.data, self.machine.memory),
            *data_notes.target_units(self.data, self.svm, self.recipe, searched),
            *data_notes.ignored_options(self.svm, self.experiment.model.given),
            *(() if self.scorer.threshold else data_notes.undone_weights(self.svm)),
        ]


def make_splitter(
    data: Dataset, resampling: SplitOptions, memory: int, *, stratified: bool, kernel_rows: bool = False
) -> Splitter:
    """A splitter with the groups or the times that the options name."""
    if resampling.groups is not None:
        return Splitter(data, stratified, *read_groups(resampling.groups, data, memory, kernel_rows=kernel_rows))
    if resampling.time is None:
        return Splitter(data, stratified)
    if data.times is None and resampling.time != ROWS:
        raise UsageError(
            f"--time {resampling.time}: {data.name} has no named columns. For its own order, use --time rows."
        )
    times = np.arange(len(data)) if data.times is None else data.times
    return Splitter(data, stratified, timeline=Timeline.of(times, resampling.gap))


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
