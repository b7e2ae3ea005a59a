import shlex
from importlib.util import find_spec
from typing import Any

import click

from svmcv.cli import options as shared
from svmcv.cli.command import Command, Options, option, section
from svmcv.cli.steps import deliver, open_study
from svmcv.engine import rivals
from svmcv.errors import UsageError, install_hint, require_extra
from svmcv.settings import Kernel, Setting
from svmcv.study.compare import compare_models
from svmcv.study.notes import Code, Note

_HOLDOUT = 0.25
_SVMS = {f"svm-{kernel.word}": kernel for kernel in Kernel}
_ALIASES = {
    **{kernel.word: name for name, kernel in _SVMS.items()},
    "poly": "svm-polynomial",
    "logistic": "logistic-regression",
    "ridge": "ridge-regression",
    "knn": "nearest-neighbours",
    "tree": "decision-tree",
    "bayes": "naive-bayes",
    "forest": "random-forest",
}


@click.command(cls=Command)
@shared.data_argument
@shared.format_option("json", "csv", "tsv")
@option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help=f"A model to compare; repeat it for more. LIBSVM options in quotes, or one of {', '.join(_ALIASES)}.",
)
@shared.split_options
@shared.model_options
@section("Scoring", shared.METRIC, shared.POSITIVE, shared.PLOT)
@shared.running_options
def compare(**options: Any) -> int:
    """Compare untuned models on the same splits.

    Shows a hold-out score (25%, or --holdout) beside the k-fold score, and tests each model against the best. By
    default: LIBSVM with the rbf and linear kernels, and five scikit-learn models from the compare extra.

    \b
    Examples:
      svmcv compare data.txt --scale -k 10
      svmcv compare data.txt --model rbf --model "-t poly -d 2" --model forest
    """
    request = shared.request_from(options | {"holdout": None})
    has_rivals = find_spec("sklearn") is not None
    names = options["models"] or _default_names(options, request.setting, has_rivals)
    models = dict(_model(name, request.setting) for name in names)
    with open_study(request, options) as study:
        if not (has_rivals or options["models"]):
            message = f"Only the SVMs are compared. For the rest, add the compare extra: {install_hint('compare')}."
            study.notes.append(Note(Code.MISSING_EXTRA, message))
        result = compare_models(study, models, options["holdout"] or _HOLDOUT)
    return deliver(result, options)


def _default_names(options: Options, base: Setting, has_rivals: bool) -> list[str]:
    svms = ["rbf", "linear"] if options["kernel"] is None else [base.kernel.word]
    return svms + [name for name in rivals.rival_names(base) if has_rivals]


@click.command(cls=Command, add_help_option=False)
@shared.model_options
def _model_parser() -> None:
    """Only parses the text of a --model."""


def _model(text: str, base: Setting) -> tuple[str, Setting]:
    name = text.lower().replace("_", "-").replace(" ", "-")
    name = _ALIASES.get(name, name)
    if name in rivals.NAMES:
        require_extra("compare", "sklearn", f"--model {text}")
        if name not in rivals.rival_names(base):
            raise UsageError(f"--model {text} does not apply to -s {base.svm_type.word} -t {base.kernel.word}.")
        return name, base._replace(rival=name)
    if name in _SVMS:
        setting = base._replace(kernel=_SVMS[name])
    elif text.lstrip().startswith("-"):
        try:
            parsed = _model_parser.make_context("--model", shlex.split(text)).params
        except (click.UsageError, ValueError) as error:
            raise UsageError(f"--model '{text}': {getattr(error, 'format_message', error.__str__)()}") from error
        name, setting = f"svm {' '.join(text.split())}", shared.setting_from(parsed, base)
    else:
        raise UsageError(f"--model {text}: give LIBSVM options in quotes, or one of {', '.join(_ALIASES)}.")
    if _question(setting) != _question(base):
        raise UsageError(
            f"--model '{text}' answers another question than the rest. Give its -s or -t 4 to compare itself."
        )
    return name, setting


def _question(setting: Setting) -> tuple[bool, ...]:
    return setting.svm_type.classifies, setting.svm_type.regresses, setting.kernel is Kernel.PRECOMPUTED
