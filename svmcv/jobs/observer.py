"""How a job speaks before it has a result."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from svmcv.notes.note import Note
from svmcv.progress import Progress

if TYPE_CHECKING:  # only a search loads them
    from svmcv.resampling.run import Run
    from svmcv.search.search import Search


class Observer(NamedTuple):
    progress: Progress
    on_note: Callable[[Note], None]
    on_search: "Callable[[Run, Search], None]"  # to show its cells as they finish
