"""What happens around a job: its files are checked, it is watched as it runs, and its result is delivered."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from svmcv.errors import INTERRUPTED, RunError, UsageError, require_extra
from svmcv.formats import outputs
from svmcv.formats.groups import COPIES, QID
from svmcv.formats.outputs import Output, OutputKind, check_outputs, write_files
from svmcv.jobs.observer import Observer
from svmcv.notes.note import Note
from svmcv.progress import Progress
from svmcv.report.delimited import prediction_lines
from svmcv.report.page import load_tables
from svmcv.report.progress import ProgressDisplay
from svmcv.report.show import Report, Result, show
from svmcv.report.stderr import tell
from svmcv.resampling.run import Run
from svmcv.scoring.assessment import Assessment
from svmcv.scoring.metrics import METRICS
from svmcv.settings import PlotKind
from svmcv.splits.options import SplitOptions
from svmcv.study.request import Experiment

if TYPE_CHECKING:
    from svmcv.report.plots.figure import Scored

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Delivery(NamedTuple):
    """Where a result goes, and in what form."""

    form: str = "table"
    top: int = 5
    predictions: str | None = None
    plot: str | None = None
    plot_kind: PlotKind | None = None
    refit: str | None = None
    force: bool = False
    quiet: bool = False


class NoteTeller:
    """Tells each note once: as soon as the job announces it, or else after the result."""

    def __init__(self, delivery: Delivery) -> None:
        self._quiet, self._told = delivery.quiet, set[Note]()
        self._display = ProgressDisplay()
        self._needs_tables = delivery.form == "table"

    def tell(self, *notes: Note) -> None:
        for note in notes:
            if note not in self._told and not self._quiet:
                self._display.close()
                tell(note.message, "note")
            self._told.add(note)

    @contextmanager
    def watching(self) -> Iterator[Observer]:
        progress = Progress() if self._quiet else Progress(self._display.show)
        if self._needs_tables:
            progress.when_waiting = load_tables
        with closing(self._display):
            yield Observer(progress, self.tell, self._display.follow)


def check_files(delivery: Delivery, inputs: Mapping[str, str | None], written: Iterable[Output] = ()) -> None:
    """`inputs` are paths by the names of their options."""
    if len(piped := [name for name, path in inputs.items() if path == "-"]) > 1:
        raise UsageError(f"{' and '.join(piped)} cannot both be standard input.")
    check_outputs(written, inputs.values(), force=delivery.force)


def beside_result(option: str, path: str | None, kind: OutputKind | None) -> Output:
    """An output that goes beside what stdout carries."""
    if path == "-" or (path in outputs.STANDARD_OUTPUT and kind is not outputs.PREDICTIONS):
        raise UsageError(f"{option} needs a file, because standard output carries the result.")
    return Output(option, path, kind)


def groups_file(resampling: SplitOptions) -> dict[str, str | None]:
    return {"--groups": None if resampling.groups in (QID, COPIES) else resampling.groups}


def check_delivery(
    delivery: Delivery, experiment: Experiment, *, journal: str | None = None, test: str | None = None
) -> None:
    """Refuse, before the data is read, what could not be delivered after the work."""
    scoring = experiment.scoring
    if delivery.form == "libsvm" and (others := [name for name in scoring.metrics if not METRICS[name].is_libsvms]):
        raise UsageError(f"--format libsvm would show --metric {others[0]} as LIBSVM's score. Use json or csv.")
    if scoring.confusion and delivery.form not in ("table", "markdown", "json"):
        raise UsageError(f"--confusion needs --format table, markdown or json, not {delivery.form}.")
    if delivery.form == "libsvm" and (scoring.interval or scoring.permutations):
        option = "--interval" if scoring.interval else "--permutations"
        raise UsageError(f"--format libsvm has no place for {option}. Use json or csv.")
    if delivery.plot_kind and not delivery.plot:
        raise UsageError("--plot-kind needs a file to draw into. Add --plot FILE.png.")
    written = [
        beside_result("--predictions", delivery.predictions, outputs.PREDICTIONS),
        beside_result("--plot", delivery.plot, outputs.PLOT),
        beside_result("--resume", journal, None),  # a journal is only ever added to, and checks its own content
        beside_result("--refit", delivery.refit, outputs.MODEL),
    ]
    check_files(
        delivery, {"DATA": experiment.source.path, "--test": test, **groups_file(experiment.resampling)}, written
    )
    if delivery.plot:
        if not delivery.plot.lower().endswith(_PLOT_SUFFIXES):
            raise UsageError(f"--plot {delivery.plot}: the name must end in {', '.join(_PLOT_SUFFIXES)}.")
        require_extra("plot", "matplotlib", "--plot")


def deliver(
    report: Report[Result], result: Result, run: Run, delivery: Delivery, teller: NoteTeller, files: Callable[[], None]
) -> int:
    """The `files` are written first, so that a closed pipe cannot lose them; the result is shown even if they fail."""
    try:
        files()
    finally:
        show(report, result, delivery.form, run.notes)
        teller.tell(*run.notes)
    if run.ending.failure:
        raise RunError(run.ending.failure)
    return INTERRUPTED if run.ending.interrupted else 0


def write_reports(delivery: Delivery, result: "Scored", assessment: Assessment | None) -> None:
    """--predictions and --plot. A run that did not reach its end writes neither."""
    if result.run.ending.stops_the_run:
        return
    if assessment and delivery.predictions:
        write_files({delivery.predictions: prediction_lines(assessment, result.run, delivery.predictions)})
    if delivery.plot:
        from svmcv.report.plots.figure import render_plot

        write_files({delivery.plot: [render_plot(result, delivery.plot)]})
