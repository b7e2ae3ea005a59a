"""The engine in this process, and a record of what its workers ask of LIBSVM."""

import io
import json
from contextlib import closing, redirect_stdout

import numpy as np

from svmcv.cli.main import svmcv
from svmcv.engine.evaluate import Engine, Trial
from svmcv.engine.machine import Machine
from svmcv.engine.tasks import Status
from svmcv.native.library import libsvm
from svmcv.native.shuffle import replay_folds
from svmcv.progress import Progress
from svmcv.settings import EngineName, Resources

ONE_CORE = Machine(1, 1 << 32, can_share=True)


def command(*arguments, jobs=1):
    """A command's result. It runs in this process, so that Calls sees its workers."""
    with redirect_stdout(io.StringIO()) as output:
        assert svmcv.main([*map(str, arguments), "-j", str(jobs), "-q", "-f", "json"], standalone_mode=False) == 0
    return json.loads(output.getvalue())


def outcomes(data, settings, folds, engine="auto", machine=ONE_CORE, seed=1):
    partition = replay_folds(np.arange(len(data)), data.labels, folds, seed, stratified=settings[0].svm_type.classifies)
    resources = Resources(engine=EngineName(engine))
    with closing(Engine(data, resources, machine, Progress(), searching=len(settings) > 1)) as running:
        found = dict(running.evaluate([Trial(setting, [partition]) for setting in settings], None))
    return [found[number] for number in range(len(settings))]


def in_file_order(outcome):
    assert outcome.status is Status.OK, outcome.reason
    found = np.full(len(outcome.partitions[0].order), np.nan)
    for _, _, rows, values, _ in outcome.folds():
        found[rows] = values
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
