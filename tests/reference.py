"""Prints docs/reference.md: every command's --help-all, with each option that commands share said once."""

from collections import Counter, defaultdict

import click

from svmcv.cli.command import NO_SECTION, write_options
from svmcv.cli.main import COMMANDS, svmcv

from .support import run

INTRODUCTION = """\
# Reference

This page has all that `--help-all` shows. Each command lists its own options, and names the
[shared options](#shared-options) that it takes. Options may stand in any position.
"""
ROOT = click.Context(svmcv, info_name="svmcv", **svmcv.context_settings)


def wording(option):
    """What makes options of two commands the same one."""
    return option.get_help_record(ROOT)


def shared_sections(commands):
    """The options that several commands have, by the title of the section that most often holds them."""
    uses = defaultdict(list)
    # The command with the most options has the fullest sections, so it sets the order.
    for command in sorted(commands, key=lambda command: -len(command.options)):
        for option in command.options:
            uses[wording(option)].append(option)
    sections = defaultdict(list)
    for options in uses.values():
        titles = Counter(option.section for option in options if option.section != NO_SECTION)
        if len(options) > 1 and titles:
            sections[max(titles, key=titles.get)].append(options[0])
    return sections


def block(formatter):
    return f"```text\n{formatter.getvalue()}```\n"


def link(title):
    anchor = "".join(sign for sign in title.lower().replace(" ", "-") if sign.isalnum() or sign == "-")
    return f"[{title}](#{anchor})"


def names(options):
    return ", ".join(f"`{option.opts[0]}`" for option in options)


def shared_lines(command, sections):
    """Which options of each shared section a command takes, in the shortest way of saying it."""
    has = set(map(wording, command.options))
    for title, options in sections.items():
        taken = [option for option in options if wording(option) in has]
        others = [option for option in options if option not in taken]
        if not others:
            yield f"- {link(title)}: all\n"
        elif len(others) < len(taken):
            yield f"- {link(title)}: all but {names(others)}\n"
        elif taken:
            yield f"- {link(title)}: {names(taken)}\n"


def command_page(command, sections):
    context = click.Context(command, ROOT, command.name)
    formatter = context.make_formatter()
    command.format_usage(context, formatter)
    command.format_help_text(context, formatter)
    shared = {wording(option) for options in sections.values() for option in options}
    if own := [option for option in command.options if wording(option) not in shared]:
        write_options(context, formatter, "Its own options", own)
    lines = "".join(shared_lines(command, sections))
    return f"## svmcv {command.name}\n\n{block(formatter)}" + (lines and f"\nIt takes these shared options:\n\n{lines}")


def section_page(title, options):
    formatter = ROOT.make_formatter()
    write_options(ROOT, formatter, NO_SECTION, options)
    return f"### {title}\n\n{block(formatter)}"


def reference():
    commands = [svmcv.get_command(ROOT, name) for name in COMMANDS]
    sections = shared_sections(commands)
    return "\n".join(
        [
            INTRODUCTION,
            f"## svmcv\n\n```text\n{run('--help').stdout}```\n",
            *(command_page(command, sections) for command in commands),
            "## Shared options\n",
            *(section_page(title, options) for title, options in sections.items()),
        ]
    )


if __name__ == "__main__":
    print(reference(), end="")
