"""A note comes once when it matters, and not otherwise."""

import numpy as np
import pytest

from tests.engine.processes import alive, started, wait_for
from tests.samples import blobs, write_rows
from tests.support import CANCER, DIABETES, IRIS, WINE, note_codes, result, run


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "titled").write_text("Iris, after Fisher\n" + IRIS.read_text())
    (folder / "commented").write_text("# Iris, after Fisher\n" + IRIS.read_text())
    x, y = blobs((10, 10), apart=0)
    return {
        "iris": IRIS,
        "wine": WINE,
        "cancer": CANCER,
        "diabetes": DIABETES,
        "titled": folder / "titled",
        "commented": folder / "commented",
        "rare": write_rows(folder / "rare", *blobs((20, 20, 3), (1, 2, 3), apart=3)),
        "easy": write_rows(folder / "easy", *blobs((10, 10), apart=4)),
        "skewed": write_rows(folder / "skewed", *blobs((95, 5), apart=2.5)),
        "dollars": write_rows(folder / "dollars", x, (1e5 * x[:, 0]).round()),
        "hard": write_rows(folder / "hard", np.round(x * 1e4), y),
    }


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("cv iris", ""),
        ("cv wine", "unscaled"),
        ("cv wine --scale", ""),
        ("cv titled", "skipped-lines"),
        ("cv commented", ""),
        ("cv cancer -c 1e-4", "baseline"),
        ("cv cancer --metric recall", ""),
        ("cv diabetes -s 3 -c 1e-4", "baseline target-units"),
        ("cv diabetes -s 3 --scale-target", ""),
        ("cv diabetes -s 3 -c 64 -p 50", "target-units"),
        ("cv diabetes -s 4 -c 64", ""),
        ("grid dollars -s 3 --log2c 15 --log2g -1", "target-units"),
        ("train dollars -s 3 -o /dev/null", "target-units"),
        ("compare dollars -s 3 --model rbf", ""),
        ("grid skewed --log2c 3 --log2g -1", "skewed"),
        ("grid skewed --log2c 3 --log2g -1 --metric accuracy", ""),
        ("compare skewed --tune --model rbf --log2c 3 --log2g -1", "skewed"),
        ("cv skewed", ""),
        ("cv skewed --balanced -b 1", "undone-weights"),
        ("cv skewed -w-1 9 -b 1 --threshold 0.5", ""),
        ("cv easy -s one-class", "one-class-labels baseline"),
        ("cv easy --normal 1", ""),
        ("grid easy --log2c 1 --log2g -3 --threshold tune", "optimistic"),
        ("cv diabetes -s 3 -c 64", ""),
        ("cv diabetes -s 3 -c 64 --metric r2", ""),
        ("cv rare -k 4", "small-class"),
        ("cv rare -k 4 --repeats 3", "small-class"),
        ("cv rare -k 3", ""),
        ("cv rare --loo", ""),
        ("cv easy -k 15", "empty-folds small-class"),
        ("cv easy -k 10", ""),
        ("cv easy -k 20", ""),
        ("cv easy -k 21", "leave-one-out"),
        ("cv iris -s one-class", "one-class-labels baseline"),
        ("grid iris --log2c -1,3,2 --log2g -3,1,2", "optimistic"),
        ("grid iris --log2c -1,3,2 --log2g -3,1,2 --test iris", "optimistic test-overlap"),
        ("grid iris --log2c 1 --log2g -1", ""),
        ("grid iris --log2c 1,3,2 --log2g -1", "edge optimistic"),
        ("grid easy --log2c 1,5,2 --log2g -3", "ties optimistic"),
        ("grid wine --log2c 1 --log2g -15", "unscaled"),
        ("grid cancer --log2c -20 --log2g -1", "baseline"),
        ("nested iris --log2c 1 --log2g -1", ""),
        ("nested cancer -k 2 --log2c -9,-1,8 --log2g -3", "edge"),
        ("nested cancer -k 2 --log2c -20 --log2g -1", "baseline"),
        ("compare wine --model rbf --model linear", "unscaled"),
        ("compare iris --model rbf --model linear", ""),
    ],
)
def test_exactly_the_notes_that_matter_are_given(files, line, codes):
    assert sorted(note_codes(result(*(files.get(word, word) for word in line.split())))) == sorted(codes.split())


def test_a_solver_that_gives_up_is_reported_by_a_note_alone(files, capfd, new_workers):
    found = result("cv", files["hard"], "-t", 0, "-c", 1e6, "--holdout", 2)
    assert "iteration-limit" in note_codes(found)
    assert capfd.readouterr() == ("", "")


def test_the_edge_note_names_the_end_to_widen():
    assert "upper end of --log2c" in run("grid", CANCER, "--log2c", "-9,-1,8", "--log2g", -3).stderr


def test_notes_go_to_stderr_and_quiet_keeps_them_only_in_the_json():
    loud, quiet = run("cv", WINE), run("cv", WINE, "-q")
    [note] = result("cv", WINE, "-q")["notes"]
    assert (loud.stderr, quiet.stderr) == (f"note: {note['message']}\n", "")
    assert loud.stdout == quiet.stdout
    assert "--scale" in note["message"]


@pytest.mark.parametrize("command", ["cv", "grid", "nested", "compare", "train -o /dev/null"])
def test_notes_on_the_data_come_before_the_work(tmp_path, command):
    x, y = blobs((300, 300), apart=0)
    endless = write_rows(tmp_path / "data", x * [1e5, 1, 1], np.where(y > 0, np.arange(600) // 2, 0))
    with started(*command.split(), endless, "-t", 0, "-j", 1) as process:
        wait_for(lambda: process.errors.count("\n") >= 2 or not alive(process))
        first, second, *_ = process.errors.splitlines()
        assert "--scale" in first and "epsilon-svr" in second and alive(process)
