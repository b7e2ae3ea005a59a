"""Scripts that do svmcv's jobs with other tools. This module is in their time, so it imports little."""

import json
import os
from pathlib import Path
from typing import NamedTuple

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CACHE_MB = 1000  # svmcv picks a large kernel cache, so its peers get one too
SELECTED = 20  # features
LOG2C = tuple(range(-5, 16, 2))
LOG2G = tuple(range(3, -16, -2))


class Work(NamedTuple):
    """Settings to cross-validate, by default grid.py's."""

    log2c: tuple[int, ...] = LOG2C
    log2g: tuple[int, ...] = LOG2G
    folds: int = 5
    linear: bool = False
    regression: bool = False

    @classmethod
    def cv(cls, log2c: int, log2g: int) -> "Work":
        return cls((log2c,), (log2g,), folds=10)

    @classmethod
    def loads(cls, text: str) -> "Work":
        return cls(*json.loads(text))

    def dumps(self) -> str:
        return json.dumps(self)

    @property
    def gammas(self) -> list[float]:
        return [1.0] if self.linear else [2.0**log2g for log2g in self.log2g]

    @property
    def costs(self) -> list[float]:
        """The largest, and so slowest, first: no core is left with a long cell at the end."""
        return [2.0**log2c for log2c in sorted(self.log2c, reverse=True)]

    @property
    def cells(self) -> list[tuple[float, float]]:
        return [(cost, gamma) for cost in self.costs for gamma in self.gammas]

    @property
    def command(self) -> str:
        return "cv" if len(self.cells) == 1 else "grid"

    @property
    def model(self) -> list[str]:
        return ["-s", "3" if self.regression else "0", "-t", "0" if self.linear else "2"]

    @property
    def setting(self) -> list[object]:
        return ["-c", self.costs[0], "-g", self.gammas[0]]

    def svmcv(self, path: Path) -> list[object]:
        words: list[object] = [self.command, path, "-k", self.folds, *self.model]
        if self.command == "cv":
            return words + self.setting
        for flag, axis, default in (("--log2c", self.log2c, LOG2C), ("--log2g", self.log2g, LOG2G)):
            if axis != default:
                words += [flag, f"{axis[0]},{axis[-1]},{axis[1] - axis[0]}"]
        return words

    def svm_train(self, path: Path, cost: float, gamma: float) -> list[str]:
        options = ["-q", "-m", CACHE_MB, "-v", self.folds, *self.model, "-c", cost, "-g", gamma]
        return ["svm-train", *map(str, options), str(path)]
