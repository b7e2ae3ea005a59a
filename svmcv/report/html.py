"""The terminal's lines and tables as one HTML file, which needs no other. Users' text is never read as markup."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

from svmcv.formats.outputs import REPORT_MARK
from svmcv.report.page import Entry, Fact, Page, Styled, Title
from svmcv.words import plain

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b1b1b; background: #fff; max-width: 58rem; margin: 0 auto;
  padding: 1rem 1.25rem 3rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin: 1rem 0 .75rem; }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc; }
p, li { margin: .3rem 0; }
pre { background: #f3f4f6; padding: .6rem .8rem; margin: .4rem 0; white-space: pre-wrap; font-size: .85rem; }
.table { overflow-x: auto; margin: .9rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: .25rem .7rem; text-align: right; vertical-align: top; border-bottom: 1px solid #e3e3e3; }
th { border-bottom-color: #888; }
.words { text-align: left; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1rem;
  margin-top: 1rem; }
img { width: 100%; }
@media (max-width: 30rem) { body { font-size: 14px; padding: .5rem .75rem; } th, td { padding: .25rem .35rem; } }
@media print { body { font-size: 10pt; padding: 0; } h2 { break-after: avoid; } img, tr, pre { break-inside: avoid; }
  .table { overflow: visible; } }
"""


class HtmlPage(Page):
    def __init__(self, title: str) -> None:
        self._title = _entry(title)
        self._parts = [f"<h1>{self._title}</h1>"]

    def text(self) -> str:
        head = [
            REPORT_MARK,
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{self._title}</title>",
            f"<style>{_STYLE}</style>",
        ]
        return "\n".join([*head, "</head>", "<body>", *self._parts, "</body>", "</html>", ""])

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{_entry(text)}</h2>")

    def line(self, text: str = "", style: str = "", *, wrap: bool = True) -> None:
        """A line that must not wrap is a command, and becomes a block of code."""
        if text:
            self._parts.append(f"<p>{_entry(Styled(text, style))}</p>" if wrap else f"<pre>{_entry(text)}</pre>")

    def log(self, lines: Iterable[str]) -> None:
        self._parts += ["<ul>", *(f"<li>{_entry(line)}</li>" for line in lines), "</ul>"]

    def facts(self, facts: Sequence[Fact]) -> None:
        rows: list[list[Entry]] = [list(fact) for fact in facts]
        rows[0][1] = Styled(facts[0][1], "bold")
        self.table([], rows, left=3)

    def table(
        self, titles: Sequence[Title], rows: Sequence[Sequence[Entry]], *, fixed: int = 1, left: int = 0, gap: int = 2
    ) -> None:
        def row(tag: str, entries: Iterable[Entry]) -> str:
            kinds = [' class="words"' if place < left else "" for place in range(len(rows[0]))]
            cells = (f"<{tag}{kind}>{_entry(entry)}</{tag}>" for kind, entry in zip(kinds, entries, strict=True))
            return f"<tr>{''.join(cells)}</tr>"

        words = [each if isinstance(each, str) else " ".join(each) for each in titles]
        header = [f"<thead>{row('th', words)}</thead>"] if titles else []  # print repeats it on each page
        self._parts += ['<div class="table"><table>', *header, *(row("td", each) for each in rows), "</table></div>"]

    def figures(self, figures: Iterable[tuple[str, bytes]]) -> None:
        """Show figures, each given as its subject and an SVG image."""
        images = (
            f'<img alt="{_entry(subject)}" src="data:image/svg+xml;base64,{base64.b64encode(image).decode()}">'
            for subject, image in figures
        )
        self._parts += ['<div class="figures">', *images, "</div>"]


def _entry(entry: Entry) -> str:
    text, style = (entry, "") if isinstance(entry, str) else entry
    return f"<strong>{escape(plain(text))}</strong>" if "bold" in style else escape(plain(text))
