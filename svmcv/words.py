"""Numbers and names as every layer's messages spell them."""

SYMBOLS = {"c": "C", "nu": "ν", "gamma": "γ", "p": "ε"}
_DASHES = {
    "\N{EN DASH}": "an en-dash",
    "\N{EM DASH}": "an em-dash",
    "\N{FIGURE DASH}": "a figure dash",
    "\N{HYPHEN}": "a typographic dash",
    "\N{NON-BREAKING HYPHEN}": "a typographic dash",
}


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def size_text(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 0) // 10, 4)
    return f"{size / 1024**power:.4g} {('bytes', 'KB', 'MB', 'GB', 'TB')[power]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def dash_problem(text: str) -> str | None:
    """The complaint about a typographic dash, which word processors and PDFs put in place of a minus sign."""
    for dash, name in _DASHES.items():
        if dash in text:
            return f"it has {name} ({dash}), as text pasted from a document often does. Type a plain - in its place."
    return None
