"""The file behind --resume: a header, then a line for each finished cell. docs/formats.md describes it."""

import json
import os
import sys
import zlib
from typing import Any

import numpy as np

from svmcv.errors import DataError, RunError
from svmcv.learners.learner import Status, Verdict
from svmcv.learners.libsvm.svm import Svm
from svmcv.scoring.assessment import MetricScores
from svmcv.search.scope import Scope

FORMAT_VERSION = 2
_OPENING = b'{"format": "svmcv-journal", "version": '
_LONGEST_LINE = 1 << 28


class Journal:
    """Holds the file locked until it is closed. A file that does not match is refused and left untouched."""

    def __init__(self, path: str, fingerprint: dict[str, Any], time_limit: float | None) -> None:
        import portalocker

        self._path, self._time_limit = path, time_limit
        self._cells: dict[tuple[object, ...], MetricScores] = {}
        if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            raise DataError(f"{path}: a journal must be an ordinary file.")
        self._file = open(path, "a+b")  # noqa: SIM115
        if sys.platform != "win32":
            # A forked worker would share the lock, and hold it for a moment after a killed run.
            os.register_at_fork(after_in_child=self.close)
        try:
            portalocker.lock(self._file, portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING)
            self._load(json.loads(json.dumps(fingerprint)))
        except portalocker.AlreadyLocked as error:
            self.close()
            raise RunError(f"{path}: another run is using this journal. Wait for it, or name another.") from error
        except portalocker.LockException as error:
            self.close()
            cause = getattr(error.__cause__, "strerror", None) or error
            raise RunError(
                f"{path}: the journal cannot be locked: {cause}. Put it on a local disk, or one that has file locks."
            ) from error
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def find(self, scope: Scope, svm: Svm) -> MetricScores | None:
        return self._cells.get(_key(scope, svm))

    def record(self, scope: Scope, svm: Svm, scores: MetricScores) -> None:
        entry = {
            "cell": _key(scope, svm),
            "status": scores.verdict.status,
            "score": scores.score,
            "folds": scores.folds,
            "reason": scores.verdict.reason,
            "capped": scores.verdict.capped,
            "time_limit": self._time_limit,
            "threshold": scores.threshold,
        }
        self._append(_sealed(entry))

    def _append(self, line: bytes) -> None:
        try:
            while line:
                line = line[os.write(self._file.fileno(), line) :]
        except OSError as error:
            raise RunError(f"{self._path}: cannot be written: {error.strerror}.") from error

    def _load(self, fingerprint: dict[str, Any]) -> None:
        self._file.seek(0)
        if not _OPENING.startswith(self._file.read(len(_OPENING))):
            raise DataError(f"{self._path}: this is not a journal, so it is left as it is. Name a new file.")
        self._file.seek(0)
        intact = 0
        for number, line in enumerate(iter(lambda: self._file.readline(_LONGEST_LINE), b""), 1):
            if not line.endswith(b"\n") and len(line) < _LONGEST_LINE:
                self._file.truncate(intact)  # a run was killed as it wrote this line
                break
            try:
                self._read_line(number, json.loads(line), fingerprint)
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
                remedy = "Name a new file." if number == 1 else "Delete that line, and its cell is computed again."
                raise DataError(f"{self._path}, line {number}: the journal is damaged. {remedy}") from error
            intact += len(line)
        if not intact:
            self._append(_sealed({"format": "svmcv-journal", "version": FORMAT_VERSION, "fingerprint": fingerprint}))

    def _read_line(self, number: int, entry: dict[str, Any], fingerprint: dict[str, Any]) -> None:
        if number == 1 and entry["version"] > FORMAT_VERSION:
            raise DataError(
                f"{self._path}: the journal has format version {entry['version']}, from a newer svmcv. Upgrade svmcv."
            )
        if entry.pop("crc") != _checksum(entry):
            raise ValueError
        if number == 1:
            self._require_same(entry["fingerprint"], fingerprint)
            return
        status = Status(entry["status"])
        # A cell that ran out of time is tried again when there is more.
        if status is not Status.TIMEOUT or (self._time_limit or np.inf) <= entry["time_limit"]:
            verdict = Verdict(status, entry["reason"], entry["capped"])
            self._cells[tuple(entry["cell"])] = MetricScores(
                entry["score"], tuple(entry["folds"]), verdict, entry.get("threshold")
            )

    def _require_same(self, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
        """An option that is off is the same as one that the journal's svmcv did not have."""
        differences = [
            f"{key} (was {_shown(stored.get(key))}, now {_shown(wanted.get(key))})"
            for key in wanted | stored
            if (stored.get(key) or None) != (wanted.get(key) or None)
        ]
        if differences:
            raise DataError(
                f"{self._path}: the journal belongs to another run. What differs: {', '.join(differences)}. "
                "Repeat that run, or name a new file."
            )


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _key(scope: Scope, svm: Svm) -> tuple[object, ...]:
    return scope.key, svm.c, svm.gamma, svm.nu, svm.p


def _checksum(entry: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(entry).encode())


def _sealed(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry | {"crc": _checksum(entry)}).encode() + b"\n"
