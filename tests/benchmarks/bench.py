"""What every job works with: data files, svmcv, and peers that are stopped once they have lost."""

import json
import lzma
import math
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.support import records

from .process import Command, Run, measure

_GIVEN = os.environ.get("SVMCV") or str(Path(sys.executable).with_name("svmcv"))
SVMCV = os.path.abspath(shutil.which(_GIVEN) or _GIVEN)
MB = 10**6
LEAST_CAP_SECONDS = 5.0


def script(name: str, *args: object) -> Command:
    """The command that runs one of the scripts in peers/."""
    return [sys.executable, "-m", f"{__package__}.peers.{name}", *args]


def libsvm_script(name: str, *args: object) -> Command:
    """LIBSVM's Python tools ask for a bare `python`, which many systems lack."""
    return [sys.executable, shutil.which(name) or name, *args]


def count_rows(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(1 for _ in lines)


def predictions_in(path: Path) -> list[dict[str, str]]:
    """The rows that `--predictions` wrote, without the decision values that only some engines give."""
    return [{name: cell for name, cell in row.items() if name != "decision"} for row in records(path.read_text())]


@dataclass
class Bench:
    data: Path
    temp: Path
    peers: Sequence[str]
    cap: float
    _results: dict[tuple[object, ...], tuple[Run, Any]] = field(default_factory=dict)

    def file(self, name: str) -> Path:
        """A set as plain text, so that nobody is timed unpacking it."""
        for path in (self.data / name, self.temp / name):
            if path.exists():
                return path
        if not (packed := self.data / f"{name}.xz").exists():
            raise FileNotFoundError(f"{self.data} holds no {name}; choose other sets with --sets")
        with lzma.open(packed) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        return path

    def repeated(self, name: str, megabytes: int) -> Path:
        """A set's rows, repeated until they fill that size."""
        path = self.temp / f"{name}.{megabytes}MB"
        if not path.exists():
            rows = self.file(name).read_bytes().rstrip() + b"\n"
            copies, rest = divmod(megabytes * MB, len(rows))
            with path.open("wb") as target:
                target.writelines([rows] * copies + [rows[: rows.rfind(b"\n", 0, rest) + 1]])
        return path

    def stdout(self, name: str) -> Path:
        """What the latest run of svmcv, or of that peer, printed."""
        return self.temp / f"{name}.stdout"

    def svmcv(self, *args: object, memory: bool = False) -> Run:
        return measure([SVMCV, *args], self.stdout("svmcv"), memory=memory)

    def result(self, *args: object, memory: bool = False) -> tuple[Run, Any]:
        """A run of svmcv and its JSON (None if it failed). Jobs that need the same run share it."""
        key = (*args, memory)
        if key not in self._results:
            run = self.svmcv(*args, "--format", "json", memory=memory)
            self._results[key] = run, json.loads(self.stdout("svmcv").read_bytes()) if run.done else None
        return self._results[key]

    def race(self, ours: Run, commands: Mapping[str, Command | None]) -> dict[str, Run]:
        """Run peers in order, each until the cap or the time of the fastest so far. None is skipped."""
        limit = max(self.cap * ours.seconds, LEAST_CAP_SECONDS)
        runs = dict.fromkeys(commands, Run("skipped"))
        for name, command in commands.items():
            if command and ours.done:
                runs[name] = measure(command, self.stdout(name), limit)
                limit = min(limit, runs[name].seconds if runs[name].done else math.inf)
        return runs

    def peer(self, ours: Run, command: Command) -> Run:
        return self.race(ours, {"peer": command})["peer"]
