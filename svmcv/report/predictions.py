"""The output of `predict`, written as the blocks come."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, combinations

import numpy as np

from svmcv.engine.predict import Predictions
from svmcv.report import classic
from svmcv.report.delimited import DELIMITERS, lines
from svmcv.report.documents import opening, predict_closing
from svmcv.report.text import metric_text, score_text
from svmcv.settings import SvmType
from svmcv.study.predict import PredictRun


def prediction_text(prediction: PredictRun, blocks: Iterator[Predictions], form: str, confusion: bool) -> Iterator[str]:
    # Nothing is written until the first block has passed its checks.
    checked = chain([next(blocks)], blocks)
    if form == "json":
        return _json(prediction, checked, confusion)
    return _delimited(prediction, checked, DELIMITERS[form]) if form in DELIMITERS else _plain(prediction, checked)


def score_lines(prediction: PredictRun) -> Iterator[str]:
    tally = prediction.tally
    if prediction.sigma is not None:
        yield f"The errors follow a Laplace distribution with sigma = {prediction.sigma:g}"
    if tally.rows and tally.metric.is_default:
        yield from classic.predict_lines(tally)
    elif tally.rows:
        yield f"{metric_text(tally.metric)} = {score_text(tally.score(), tally.metric)}"


def _table(prediction: PredictRun, block: Predictions) -> list[list[float]]:
    columns = (block.labels, block.probabilities, block.decisions if prediction.all_pairs else block.decisions[:, :0])
    rows: list[list[float]] = np.column_stack(columns).tolist()
    return rows


def _pair_names(prediction: PredictRun) -> list[str]:
    pairs = [f"decision_{one}_vs_{other}" for one, other in combinations(prediction.classes, 2)]
    return (pairs if prediction.classes else ["decision"]) if prediction.all_pairs else []


def _plain(prediction: PredictRun, blocks: Iterable[Predictions]) -> Iterator[str]:
    """As svm-predict writes them."""
    if prediction.estimates:
        one_class = prediction.model.setting.svm_type is SvmType.ONE_CLASS
        yield "label normal outlier\n" if one_class else f"labels {' '.join(map(str, prediction.classes))}\n"
    line = "%.17g" + " %g" * len(prediction.classes) * prediction.estimates + " %.17g" * len(_pair_names(prediction))
    for block in blocks:
        yield "".join([line % tuple(row) + "\n" for row in _table(prediction, block)])


def _delimited(prediction: PredictRun, blocks: Iterable[Predictions], delimiter: str) -> Iterator[str]:
    chances = [f"probability_{label}" for label in prediction.classes if prediction.estimates]
    yield lines([["prediction", *chances, *_pair_names(prediction)]], delimiter)
    for block in blocks:
        yield lines(_table(prediction, block), delimiter)


def _json(prediction: PredictRun, blocks: Iterable[Predictions], confusion: bool) -> Iterator[str]:
    """The lists that follow the predictions wait in temporary files, so that memory stays flat."""
    from tempfile import TemporaryFile

    wanted = {"probabilities": prediction.estimates, "decisions": prediction.all_pairs}
    with ExitStack() as stack:
        spools = {key: stack.enter_context(TemporaryFile("w+")) for key in wanted if wanted[key]}
        yield json.dumps(opening("predict"))[:-1] + ', "predictions": ['
        for number, block in enumerate(blocks):
            comma = ", " if number else ""
            yield comma + json.dumps(block.labels.astype(int if prediction.classes else float).tolist())[1:-1]
            for key, spool in spools.items():
                spool.write(comma + json.dumps(getattr(block, key).tolist())[1:-1])
        for key, spool in spools.items():
            yield f'], "{key}": ['
            spool.seek(0)
            while text := spool.read(1 << 20):
                yield text
    yield "], " + json.dumps(predict_closing(prediction, confusion))[1:] + "\n"
