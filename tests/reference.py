"""Prints docs/reference.md: every command's --help."""

from svmcv.cli.main import COMMANDS

from .support import run


def reference():
    pages = ["# Reference\n\nThis is the text of `--help`. Options mean the same in every command, in any position.\n"]
    for words in [[], *([command] for command in COMMANDS)]:
        text = run(*words, "--help").stdout
        pages.append(f"## {' '.join(['svmcv', *words])}\n\n```text\n{text}```\n")
    return "\n".join(pages)


if __name__ == "__main__":
    print(reference(), end="")
