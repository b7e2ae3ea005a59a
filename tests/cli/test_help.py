"""--help fits a screen, and --help-all and the reference leave nothing out."""

import re

import pytest

from svmcv.cli.main import COMMANDS, svmcv
from tests.reference import reference
from tests.support import IRIS, ROOT, run


def listed(text):
    """The names of the options in a help text, each time that one is listed."""
    entries = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)(?: |$)", text, re.MULTILINE)
    return [name for entry in entries for name in entry.split(", ")]


def names_in(command):
    return [name for option in svmcv.get_command(None, command).options for name in option.opts]


def test_help_lists_every_command():
    shown = re.findall(r"^  (\w+)  ", run("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    sources = {path.stem: path.read_text() for path in (ROOT / "svmcv/cli").glob("*.py")}
    assert shown == list(COMMANDS)
    assert set(shown) == {name for name, source in sources.items() if "@click.command" in source}


@pytest.mark.parametrize("words", [[], *([command] for command in COMMANDS)], ids=" ".join)
def test_help_has_examples_fits_a_screen_and_ends_by_naming_help_all(words):
    text = run(*words, "--help").stdout
    lines = text.splitlines()
    assert text == run(*words, "-h").stdout
    assert " ".join(["svmcv", *words, ""]) in text.partition("Examples:")[2]
    assert listed(text) and len(lines) <= 40 and max(map(len, lines)) <= 80
    assert lines[-1].endswith("--help-all.")
    assert run(*words, "--help-all").stdout.startswith(lines[0])


@pytest.mark.parametrize("command", COMMANDS)
def test_help_all_lists_every_option_once_within_80_columns(command):
    text = run(command, "--help-all").stdout
    assert sorted(listed(text)) == sorted(names_in(command)) != []
    assert max(map(len, text.splitlines())) <= 80


def test_help_has_the_main_options_and_help_all_has_them_in_their_sections():
    short, full = run("grid", "--help").stdout, run("grid", "--help-all").stdout
    assert {"--refit", "--log2c"} <= set(listed(short)) and "--scheduler" not in short
    sections = {part.partition(":")[0]: listed(part) for part in full.split("\n\n")}
    assert "--refit" in sections["Options"] and "--log2c" in sections["Search"] and "--scheduler" in sections["Running"]
    assert "--scheduler" not in run("grid", "--help").stdout


def test_help_all_goes_in_any_position_and_before_a_bad_value():
    expected = run("cv", "--help-all").stdout
    assert run("--help-all", "cv").stdout == run("cv", IRIS, "-k", 1, "--help-all").stdout == expected


def test_a_bare_h_is_help_even_before_a_file():
    assert run("cv", "-h", IRIS).stdout.startswith("Usage: svmcv cv")


def test_the_reference_has_every_option_and_a_shared_one_once():
    names = listed(reference())
    assert set(names) >= {name for command in COMMANDS for name in names_in(command)}
    assert [names.count(name) for name in ("--delimiter", "--log2c", "--cost", "--memory")] == [1, 1, 1, 1]


def test_the_reference_says_which_shared_options_a_command_takes():
    pages = {page.partition("\n")[0]: page for page in reference().split("\n## svmcv ")}
    assert "- [Search](#search): all\n" in pages["grid"] and "[Search]" not in pages["cv"]
    assert "- [Scoring](#scoring): all but `--confusion`\n" in pages["compare"]
    assert "- [Running](#running): `--force`, `-q`, `--memory`\n" in pages["split"]
