"""Colour and progress appear on a terminal, and only there."""

import json
import os
import re
import select
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import CANCER, IRIS, SMALL_GRID, SVMCV, WINE, run, spawn

termios = pytest.importorskip("termios")

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[349]\d|10\d)[;m]")
GRID = "grid", IRIS, *SMALL_GRID
ENVIRONMENT = {name: value for name, value in os.environ.items() if not re.search("COLOR|TTY_|COLUMNS|LINES", name)} | {
    "TERM": "xterm-256color"
}


@contextmanager
def on_terminal(arguments, stream, columns=80, **variables):
    """Start svmcv with one stream on a terminal. Gives the process, and a way to read that terminal."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {stream: theirs}
    process = subprocess.Popen([SVMCV, *map(str, arguments)], env=ENVIRONMENT | variables, **streams)
    os.close(theirs)

    def read(until=None):
        seen = b""
        while not (until and re.search(until, seen)):
            assert select.select([ours], [], [], 120)[0]
            try:
                piece = os.read(ours, 1 << 16)
            except OSError:
                break
            if not piece:
                break
            seen += piece
        return seen.decode(errors="replace").replace("\r\n", "\n")

    with process:
        try:
            yield process, read
        finally:
            process.kill()
            os.close(ours)


def shown(arguments, **options):
    with on_terminal(arguments, "stdout", **options) as (_, read):
        return read()


def unstyled(text):
    return [line.rstrip() for line in re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()]


def test_a_terminal_gets_the_table_of_a_pipe_in_colour():
    coloured, piped = shown(GRID), spawn(*GRID, env=ENVIRONMENT).stdout
    assert COLOUR.search(coloured) and "\x1b" not in piped
    assert unstyled(coloured) == piped.splitlines()


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_without_colour_the_winner_is_still_marked(variables):
    text = shown(GRID, **variables)
    assert not COLOUR.search(text)
    assert "*97.33" in text


def test_json_is_plain_on_a_terminal_too():
    assert "\x1b" not in shown([*GRID, "-f", "json"])


def test_a_narrow_terminal_gets_narrower_tables_with_the_same_numbers():
    narrow = unstyled(shown(GRID, columns=40))
    assert max(len(line) for line in narrow if not line.startswith("svmcv ")) <= 40
    assert sorted(re.findall(r"\d+\.\d\d", "\n".join(narrow))) == sorted(re.findall(r"\d+\.\d\d", run(*GRID).stdout))


def test_a_long_search_shows_progress_and_the_best_so_far():
    with on_terminal(["nested", IRIS, "--repeats", 30, "-j", 1], "stderr") as (process, read):
        assert re.search(r"\d+%.*best \d+\.\d\d%", read(until=rb"best [\d.]+%"))
        process.terminate()
        assert "\x1b[?25h" in read()  # the cursor is back
        assert b"\x1b" not in process.stdout.read()


def test_the_heat_map_fills_in_under_the_heading():
    with on_terminal(["grid", CANCER, "--repeats", 50, "-j", 1], "stderr") as (_, read):
        frame = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", read(until=rb" [2-9] of 110 cells"))
    assert re.search(r"569 rows.*log2 C.*·.*\*\d\d\.\d\d.*·.*of 110 cells", frame, re.DOTALL)


LASTING = "nested", IRIS, "-k", 10, "-j", 1, "--log2c", "1,15,2", "-f", "json"


def test_a_pipe_gets_no_progress_bar():
    done = spawn(*LASTING, env=ENVIRONMENT | {"FORCE_COLOR": "1"})
    assert done.stderr.splitlines() == [f"note: {note['message']}" for note in json.loads(done.stdout)["notes"]]


def test_quiet_leaves_the_terminal_empty():
    with on_terminal([*LASTING, "-q"], "stderr") as (_, read):
        assert read() == ""


def test_notes_wrap_to_the_terminal():
    with on_terminal(["cv", WINE], "stderr", columns=50) as (_, read):
        lines = read().partition("note: ")[2].splitlines()
    assert len(lines) > 1 and max(map(len, lines)) <= 50


def test_a_terminal_that_lacks_the_symbols_still_gets_the_numbers():
    assert "*97.33" in spawn(*GRID, env=ENVIRONMENT | {"PYTHONIOENCODING": "ascii"}).stdout
