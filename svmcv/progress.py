"""How far a run has come. The work updates this record, and whoever shows it is called back."""

from collections.abc import Callable
from typing import Any


class Progress:
    def __init__(self, listener: Callable[["Progress"], None] = lambda _: None) -> None:
        self.listener = listener
        self.when_waiting: Callable[[], None] = lambda: None  # a chore for when the workers have their tasks
        self.stage = ""
        self.step = ""  # within one setting, where its share of the time cannot be foreseen
        self.best: tuple[float | None, Any] | None = None  # the best score so far, and its metric
        self.done = 0.0  # settings, or parts of one
        self.total = 0.0

    def advance(self, settings: float = 0.0) -> None:
        """Count settings, or parts of one, as scored. With no argument, only show that time passes."""
        self.done += settings
        self.listener(self)

    def share(self) -> float:
        """The finished share of the run's settings. They differ a thousandfold in time, so it is no forecast."""
        return min(self.done / self.total, 1) if self.total else 0
