"""Notes and errors."""

import os
import sys
import textwrap
from contextlib import suppress

from svmcv.report.text import plain


def tell(message: str, kind: str = "") -> None:
    """A line on stderr. It is wrapped only for a terminal, so that scripts can search it."""
    text = plain(f"{kind}: {message}" if kind else message)
    with suppress(OSError):
        width = max(os.get_terminal_size(sys.stderr.fileno()).columns or 80, 20)
        text = textwrap.fill(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    print(text, file=sys.stderr, flush=True)
