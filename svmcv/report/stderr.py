"""Notes and errors."""

import sys
import textwrap

from svmcv.report.streams import as_shown, terminal_width
from svmcv.words import plain


def tell(message: str, kind: str = "", *, wrap: bool = True) -> None:
    """A line on stderr. It is wrapped only for a terminal, so that scripts can search it."""
    text = plain(f"{kind}: {message}" if kind else message)
    if wrap and (width := terminal_width(sys.stderr)):
        text = as_shown(text, sys.stderr)
        width = max(width, 20)
        text = textwrap.fill(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    print(text, file=sys.stderr, flush=True)
