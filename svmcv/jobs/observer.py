"""How a job speaks before it has a result."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from svmcv.notes.note import Note
from svmcv.progress import Progress

if TYPE_CHECKING:
    from svmcv.jobs.run import Run
    from svmcv.search.search import Search
    from svmcv.search.space import Space


class Observer(NamedTuple):
    progress: Progress
    on_note: Callable[[Note], None] = lambda _: None
    on_search: "Callable[[Run, Space, Search], None]" = lambda *_: None  # to show its cells as they finish

    def announce(self, notes: Iterable[Note]) -> tuple[Note, ...]:
        """Tell the notes that are known before the work. They are returned, because the result lists them too."""
        known = tuple(dict.fromkeys(notes))
        for note in known:
            self.on_note(note)
        return known
