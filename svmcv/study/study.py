"""What every command that trains starts from: checked data, its splits, and an engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from svmcv.dataset.reader import read_dataset
from svmcv.dataset.rows import Dataset
from svmcv.dataset.splits import Partition, read_groups
from svmcv.engine.evaluate import Engine, Trial
from svmcv.engine.machine import local_machine
from svmcv.engine.outcome import Outcome
from svmcv.engine.tasks import Status
from svmcv.errors import RunError
from svmcv.progress import Progress
from svmcv.settings import EngineName, Resampling, Resources, Setting
from svmcv.study import notes
from svmcv.study.metrics import Metric, Scoring, check_scoring, choose_metric
from svmcv.study.notes import Code, Note
from svmcv.study.resample import Splitter
from svmcv.study.scores import Baseline, baseline
from svmcv.study.suitability import check_scaling, rows_for, suit_setting


class Request(NamedTuple):
    path: str
    setting: Setting
    resampling: Resampling
    scoring: Scoring
    resources: Resources


class Summary(NamedTuple):
    """The data, as every result names it."""

    name: str
    rows: int
    features: int
    classes: int | None


def summarise(data: Dataset, *, has_classes: bool) -> Summary:
    return Summary(data.name, len(data), data.features, len(data.classes) if has_classes else None)


class Run(NamedTuple):
    """The part that all results of a study share."""

    request: Request
    data: Summary
    setting: Setting  # with its default γ filled in
    metric: Metric
    engine: EngineName
    notes: tuple[Note, ...]
    interrupted: bool
    failure: str | None  # the run ends in this error, after showing what it has


class Study:
    def __init__(self, request: Request, progress: Progress) -> None:
        check_scoring(request.scoring, request.setting.svm_type)
        self.request, self.progress = request, progress
        self.machine = local_machine(request.resources.jobs, request.resources.memory)
        memory, svm_type = self.machine.memory, request.setting.svm_type
        self.data = data = rows_for(request.setting.kernel, read_dataset(request.path, memory), memory)
        self.setting = suit_setting(request.setting, data)
        self.metric = choose_metric(request.scoring, svm_type, data.classes if svm_type.classifies else ())
        self.notes = [*notes.skipped_lines(data), *notes.unscaled(data, self.setting)]
        if self.setting.scale:
            self.notes += check_scaling(self.setting.scale, data, memory)
        groups = request.resampling.groups
        self.splitter = Splitter(data, read_groups(groups, data, memory) if groups else None, svm_type.classifies)
        self.notes += notes.about_groups(self.splitter.groups)
        self.interrupted = False
        self.failure: str | None = None
        self.engine: Engine

    def split(self, resampling: Resampling) -> tuple[list[Partition], Baseline]:
        partitions = self.splitter.partitions(resampling)
        self.notes += notes.about_splits(self.data, self.setting.svm_type, resampling, partitions)
        tested = (self.data.labels[each.order[: each.bounds[-1]]] for each in partitions)
        return partitions, baseline(self.data, self.setting.svm_type, self.metric, tested)

    @contextmanager
    def running(self, *, searching: bool = False) -> Iterator[None]:
        """An interrupt leaves the block quietly, so that what has finished can be shown."""
        self.engine = Engine(self.data, self.request.resources, self.machine, self.progress, searching=searching)
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            self.engine.close()
            self.notes += notes.about_workers(self.engine.deaths, self.engine.refused_workers)

    def evaluate(self, trials: Sequence[Trial], *, refit: bool = False) -> Iterator[tuple[int, Outcome]]:
        return self.engine.evaluate(trials, self.metric.decisions_for, refit=refit)

    def evaluate_one(self, setting: Setting, partitions: Sequence[Partition], *, refit: bool = False) -> Outcome:
        [(_, outcome)] = self.evaluate([Trial(setting, partitions)], refit=refit)
        if outcome.status is not Status.OK:
            raise unsolved(setting, outcome.reason)
        return outcome

    def conclude(self, found: Iterable[Note], finished: str = "") -> Run:
        """`finished` says how far an interrupted run came."""
        all_notes = [*self.notes, *found]
        if self.interrupted:
            all_notes.append(Note(Code.INTERRUPTED, f"Interrupted after {finished}. The result is incomplete."))
        summary = summarise(self.data, has_classes=not self.setting.svm_type.regresses)
        state = self.engine.used, tuple(all_notes), self.interrupted, self.failure
        return Run(self.request, summary, self.setting, self.metric, *state)


def unsolved(setting: Setting, reason: str) -> RunError:
    return RunError(f"the setting {notes.describe(setting)} failed: {reason}.")
