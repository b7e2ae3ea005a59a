"""File names and tokens stay text, and the command to paste does what it says."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.samples import blobs, write_rows
from tests.support import SMALL_GRID, refusal, result, run

needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
X, Y = blobs((30, 20))
pytestmark = pytest.mark.usefixtures("in_own_folder")


def paste(command):
    """The result of the arguments that bash makes of this text."""
    words = subprocess.check_output(["bash", "-c", f"svmcv() {{ printf '%s\\0' \"$@\"; }}\n{command}"], timeout=120)
    return result(*os.fsdecode(words).split("\0")[:-1])


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("[bold red]x[blink]", "[bold red]x[blink]"),
        (":smile:{0}%s", ":smile:{0}%s"),
        ("a\x1b[31mb\x07", r"a\x1b[31mb\x07"),
        ("a\nb\rc\x9b\u202e", r"a\nb\rc\x9b\u202e"),
    ],
)
def test_a_file_name_is_shown_as_text(name, shown):
    assert shown in refusal("cv", name, status=1)
    write_rows(name, X, Y)
    for command in (["cv"], ["grid", *SMALL_GRID, "--test", name], ["compare", "--model", "rbf"]):
        done = run(*command, name)
        assert done.stdout.startswith(f"{shown}: 50 rows")
        assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    assert result("cv", name)["data"]["name"] == name


@pytest.mark.parametrize(("token", "shown"), [("[/bold]", "[/bold]"), ("\x1b[2J", r"\x1b[2J")])
def test_a_bad_token_or_option_is_shown_as_text(token, shown):
    Path("data").write_text(f"1 1:1\n-1 1:{token}\n")
    for message in (refusal("cv", "data", status=1), refusal("cv", "data", "-c", token)):
        assert shown in message and message.isprintable()


@needs_bash
@pytest.mark.parametrize("name", ["it's a $HOME; `x` *", "-data", "a\n\x1b'é\\1", os.fsdecode(b"caf\xe9")])
def test_the_pasted_commands_find_a_file_of_any_name(name):
    write_rows(name, X, Y)
    *_, cv, train = run("grid", *SMALL_GRID, "--", name).stdout.splitlines()
    assert paste(cv)["score"] == result("grid", f"./{name}", *SMALL_GRID)["best"]["score"]
    assert Path(paste(train)["model"]).read_text().startswith("svm_type")


@needs_bash
@pytest.mark.parametrize(
    "options",
    [
        "--scale --balanced --metric f1 --positive -1 -k 3 --seed 5 --repeats 2",
        "-t poly -d 2 -r -0.5 -w-1 2.5 -h 0 -e 0.01 --holdout 0.3 --scale-range -2,2 --log2c 0,2",
        "-s nu-svc --groups qid --loo --log2g null --metric auc",
        "-s epsilon-svr --log2p -3,-1 --log2c 0,4 --search evolve --budget 8 --no-shuffle --metric mae",
    ],
)
def test_the_pasted_command_gives_the_winners_folds(options):
    write_rows("data", X, Y, [row // 10 for row in range(50)])
    found = result("grid", "data", *options.split())
    again = paste(found["commands"]["cv"])
    assert again["metric"] == found["metric"]
    assert again["settings"]["splits"] == found["settings"]["splits"]
    assert [fold["score"] for fold in again["folds"]] == pytest.approx(found["best"]["folds"], rel=1e-3)
    assert again["score"] == pytest.approx(found["best"]["score"], rel=1e-3)
