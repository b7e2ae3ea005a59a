"""The engine in this process, and a record of what its workers ask of LIBSVM."""

import json
from contextlib import closing

import numpy as np

from svmcv.engine.evaluate import Batch, Engine
from svmcv.engine.outcome import Trial
from svmcv.learners.libsvm.library import libsvm
from svmcv.learners.setting import Setting
from svmcv.progress import Progress
from svmcv.settings import EngineName, Machine, Resources
from svmcv.splits.libsvm_folds import replay_folds
from tests.support import result

ONE_CORE = Machine(1, 1 << 32, can_share=True)


def command(*arguments, jobs=1):
    return result(*arguments, "-j", jobs)


def outcomes(data, svms, folds, engine="auto", machine=ONE_CORE, seed=1, recipe=()):
    partition = replay_folds(np.arange(len(data)), data.labels, folds, seed, stratified=svms[0].classifies)
    batch = Batch([Trial(Setting(svm, recipe), [partition], data.labels) for svm in svms], in_search=len(svms) > 1)
    with closing(Engine(data, Resources(engine=EngineName(engine)), machine, Progress())) as running:
        found = dict(running.evaluate(batch))
    return [found[number] for number in range(len(svms))]


def in_file_order(outcome):
    assert outcome.verdict.ok, outcome.verdict.reason
    found = np.full(len(outcome.trial.partitions[0].order), np.nan)
    for fold in outcome.folds():
        found[fold.rows] = fold.predictions.labels
    return found


def predictions(data, setting, folds, *arguments, **options):
    return in_file_order(outcomes(data, [setting], folds, *arguments, **options)[0])


class Calls:
    """Wraps the library's real functions. Forked workers inherit the wrappers, and append to one file."""

    def __init__(self, path, monkeypatch):
        self._path = path
        path.touch()
        for name in ("svm_cross_validation", "svm_train"):
            monkeypatch.setattr(libsvm(), name, self._recording(name, getattr(libsvm(), name)))

    def _recording(self, name, function):
        def record(problem, parameter, *rest):
            given = parameter._obj
            call = {"name": name, "rows": problem._obj.l, "nr_fold": rest[0] if rest else None}
            with self._path.open("a") as file:
                file.write(json.dumps(call | {"c": given.C, "gamma": given.gamma, "kernel": given.kernel_type}) + "\n")
            return function(problem, parameter, *rest)

        return record

    def take(self):
        calls = [json.loads(line) for line in self._path.read_text().splitlines()]
        self._path.write_text("")
        return calls
