"""The steps around the work that commands share: check the files, open a study, deliver the result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from svmcv.cli.command import Options
from svmcv.errors import INTERRUPTED, RunError, UsageError, require_extra
from svmcv.outputs import PLOT, PREDICTIONS, STANDARD_OUTPUT, Kind, Output, check_outputs, write_files
from svmcv.report.classic import predict_lines
from svmcv.report.delimited import prediction_lines
from svmcv.report.progress_bar import progress_bar
from svmcv.report.show import show
from svmcv.report.stderr import tell
from svmcv.report.text import score_text
from svmcv.settings import LETTERS, Setting
from svmcv.study.compare import CompareResult
from svmcv.study.cv import CvResult
from svmcv.study.grid import GridResult
from svmcv.study.metrics import Metric, default_metric
from svmcv.study.nested import NestedResult
from svmcv.study.notes import Code, Note
from svmcv.study.study import Request, Study

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def check_files(outputs: Sequence[Output], inputs: Mapping[str, str | None], options: Options) -> None:
    if len(piped := [name for name, path in inputs.items() if path == "-"]) > 1:
        raise UsageError(f"{' and '.join(piped)} cannot both be standard input.")
    check_outputs(outputs, inputs.values(), force=options.get("force", False))


def beside_result(option: str, path: str | None, kind: Kind | None) -> Output:
    """An output that goes beside what stdout carries."""
    if path == "-" or (path in STANDARD_OUTPUT and kind is not PREDICTIONS):
        raise UsageError(f"{option} needs a file, because standard output carries the result.")
    return Output(option, path, kind)


def groups_file(options: Options) -> dict[str, str | None]:
    return {"--groups": None if options.get("groups") in ("qid", "copies") else options.get("groups")}


@contextmanager
def open_study(request: Request, options: Options, *model_output: Output) -> Iterator[Study]:
    """Everything that can be refused without the data is refused before it is read."""
    metric = Metric(request.scoring.metric or default_metric(request.setting.svm_type))
    if options["form"] == "libsvm" and not metric.is_default:
        raise UsageError(f"--format libsvm would show --metric {metric.name} as LIBSVM's score. Use json or csv.")
    if request.scoring.confusion and options["form"] not in ("table", "json"):
        raise UsageError(f"--confusion needs --format table or json, not {options['form']}.")
    # A journal is only ever added to, and checks its own content.
    kinds = {"predictions": PREDICTIONS, "plot": PLOT, "resume": None}
    outputs = [*(beside_result(f"--{name}", options.get(name), kind) for name, kind in kinds.items()), *model_output]
    check_files(outputs, {"DATA": request.path, "--test": options.get("test"), **groups_file(options)}, options)
    if plot := options.get("plot"):
        if not plot.lower().endswith(_PLOT_SUFFIXES):
            raise UsageError(f"--plot {plot}: the name must end in {', '.join(_PLOT_SUFFIXES)}.")
        require_extra("plot", "matplotlib", "--plot")
    if request.resources.scheduler:
        require_extra("cluster", "distributed", "--scheduler")
    with progress_bar(lambda score: score_text(score, metric), options["quiet"]) as progress:
        study = Study(request, progress)
        if "models" not in options:  # in `compare`, another model may use what this one ignores
            study.notes += _ignored_options(request.setting, options)
        yield study


def _ignored_options(setting: Setting, options: Options) -> Iterator[Note]:
    """As svm-train does, svmcv goes on without them; but they often mean that -s or -t was forgotten."""
    if ignored := [name for field, name in LETTERS.items() if options[field] is not None and not setting.uses(field)]:
        model = f"-s {setting.svm_type.word} -t {setting.kernel.word}"
        yield Note(Code.IGNORED_OPTION, f"The model {model} ignores {' and '.join(ignored)}. Check -s and -t.")


def tell_notes(notes: Iterable[Note], options: Options) -> None:
    for note in () if options["quiet"] else notes:
        tell(note.message, "note")


def deliver(result: CvResult | GridResult | NestedResult | CompareResult, options: Options) -> int:
    """The files come first, so that a closed pipe cannot lose them; the result is shown even if they fail."""
    run = result.run
    try:
        if isinstance(result, GridResult) and result.model and options["refit"]:
            write_files({options["refit"]: [result.model]})  # even if its test failed
        if not (run.interrupted or run.failure):
            _write_outputs(result, options)
    finally:
        show(result, options["form"], options.get("top", 0))
        if isinstance(result, GridResult) and result.test and options["form"] == "libsvm":
            for line in predict_lines(result.test.tally):
                tell(line)
        tell_notes(run.notes, options)
    if run.failure:
        raise RunError(run.failure)
    return INTERRUPTED if run.interrupted else 0


def _write_outputs(result: CvResult | GridResult | NestedResult | CompareResult, options: Options) -> None:
    if not isinstance(result, CompareResult) and result.assessment and (path := options["predictions"]):
        write_files({path: prediction_lines(result.assessment, path, result.run.request.resampling.repeats > 1)})
    if path := options["plot"]:
        from svmcv.report.plots import render_plot

        write_files({path: [render_plot(result, path)]})
