"""Outputs are checked before the work, are written whole or not at all, and never destroy other files."""

import os
import subprocess

import pytest

from svmcv.errors import DataError, RunError, UsageError
from svmcv.formats import outputs
from svmcv.formats.outputs import Output, check_outputs, write_files
from tests.samples import write
from tests.stored import MODEL, ROWS
from tests.support import CANCER, IRIS, SVMCV, run, spawn

resource = pytest.importorskip("resource")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    ["train -o", "grid --refit", "grid --resume", "cv --plot", "cv --predictions", "scale -s", "split --test"],
)
def test_a_bad_path_is_refused_before_the_data_is_read(tmp_path, command):
    done = run(*command.split(), "nowhere/out.png", "missing-data", cwd=tmp_path, status=2)
    assert "nowhere/out.png: its folder does not exist" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "train data -o other",
        "grid data --refit other",
        "grid data --test other --predictions other",
        "cv data --predictions model",
        "scale data -s other",
        "split data --train data",
        "split - --train data",
    ],
)
def test_no_command_writes_over_an_input_or_another_kind_of_file(tmp_path, command):
    for name, source in (("data", ROWS), ("other", IRIS), ("model", MODEL)):
        write(tmp_path / name, source.read_bytes())
    before = contents(tmp_path)
    with (tmp_path / "data").open() as data:
        assert "Choose another name" in spawn(*command.split(), cwd=tmp_path, stdin=data, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_known_under_another_name(tmp_path, link):
    link(write(tmp_path / "data", "1 1:1\n"), tmp_path / "alias")
    with pytest.raises(UsageError, match="also an input"):
        check_outputs([Output("-o", str(tmp_path / "alias"))], [str(tmp_path / "data")])


def test_a_folder_is_no_output(tmp_path):
    for path in (str(tmp_path), f"{tmp_path}/new/"):
        with pytest.raises(UsageError, match="not a file name"):
            check_outputs([Output("-o", path)], [])


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anything")
def test_a_read_only_file_is_refused(tmp_path):
    write(tmp_path / "model", "").chmod(0o444)
    with pytest.raises(UsageError, match="no permission"):
        check_outputs([Output("-o", str(tmp_path / "model"))], [])


def test_a_model_replaces_a_model_or_an_empty_file(tmp_path):
    for text in ("", MODEL.read_text()):
        run("train", IRIS, "-o", write(tmp_path / "file", text))
        assert "label 1 2 3" in (tmp_path / "file").read_text()


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        (outputs.MODEL, b"My thesis"),
        (outputs.MODEL, b"svm_type is the first word of my notes\n"),
        *((outputs.RANGES, ROWS.read_text().encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        (outputs.RANGES, b"y\n1\n2\n"),
        (outputs.RANGES, b"x\n1 2\n3 4\n"),
        (outputs.RANGES, b"x\n-1 1\n1 0 4\nmy own remark\n"),
        (outputs.PREDICTIONS, b"row,fold,label,prediction,checked by\n1,1,1,1,me\n"),
        (outputs.PLOT, b"%PDF-1.4\n% a thesis about an svmcv plot\n"),
        (outputs.PLOT, b"\x89PNG\r\n\x1a\na photograph"),
        (outputs.PLOT, b'<?xml version="1.0"?><svg/>'),
    ],
)
def test_a_file_that_is_not_surely_the_outputs_kind_needs_force(tmp_path, kind, content):
    output = Output("-o", str(write(tmp_path / "file", content)), kind)
    with pytest.raises(UsageError, match=f"is not {kind.name}.*--force"):
        check_outputs([output], [])
    check_outputs([output], [], force=True)


@pytest.mark.parametrize("command", ["train data -o data", "scale data -s data", "split data --test data"])
def test_not_even_force_replaces_an_input(tmp_path, command):
    write(tmp_path / "data", IRIS.read_text())
    assert "also an input" in run(*command.split(), "--force", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_split_keeps_the_file_that_was_piped_into_it(tmp_path, force):
    path = write(tmp_path / "data", IRIS.read_text())
    assert "piped in" in run("split", "-", "--test", path, *force, input=IRIS.read_text(), status=2).stderr
    assert path.read_text() == IRIS.read_text()


@pytest.mark.parametrize("command", [["scale"], ["predict", MODEL], ["check"], ["split", "--test", "-"]])
def test_no_command_appends_to_its_own_input(tmp_path, command):
    path = write(tmp_path / "data", IRIS.read_text())
    with path.open("a") as out:
        done = spawn(*command, path, capture_output=False, stdout=out, stderr=subprocess.PIPE, status=2)
    assert "also an input" in done.stderr
    assert path.read_text() == IRIS.read_text()


def test_replacing_a_file_keeps_its_mode_and_the_links_to_it(tmp_path):
    write(tmp_path / "file", "old").chmod(0o600)
    (tmp_path / "link").symlink_to("file")
    write_files({str(tmp_path / "link"): ["new ", b"bytes"]})
    assert contents(tmp_path) == {"file": b"new bytes", "link": b"new bytes"}
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600


def test_a_named_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write_files({str(tmp_path / "pipe"): ["text"]})
        assert pipe.read() == "text"


@pytest.mark.parametrize(
    ("error", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (DataError, DataError), (OSError, RunError)]
)
def test_a_failure_in_the_second_file_leaves_both_as_they_were(tmp_path, error, seen):
    def pieces():
        yield "half"
        raise error

    with pytest.raises(seen):
        write_files({str(write(tmp_path / "first", "old")): ["new"], str(tmp_path / "second"): pieces()})
    assert contents(tmp_path) == {"first": b"old"}


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


@pytest.mark.parametrize("command", ["train -o model", "split --train small --test large --test-size 568"])
def test_a_full_disk_is_an_error_and_keeps_the_old_file(tmp_path, command):
    write(tmp_path / "model", MODEL.read_bytes())
    done = spawn(*command.split(), CANCER, cwd=tmp_path, preexec_fn=small_disk, status=1)
    assert "cannot be written" in done.stderr
    assert contents(tmp_path) == {"model": MODEL.read_bytes()}


@pytest.mark.parametrize("command", [("scale",), ("predict", MODEL, "-b", 1)], ids=["scale", "predict"])
def test_a_full_disk_behind_stdout_is_an_error(tmp_path, command):
    with (tmp_path / "out").open("w") as out:
        streams = {"capture_output": False, "stdout": out, "stderr": subprocess.PIPE}
        done = spawn(*command, IRIS, preexec_fn=small_disk, status=1, **streams)
    assert done.stderr.startswith("error: ")


def test_a_closed_pipe_ends_quietly_and_loses_no_file(tmp_path):
    command = [SVMCV, "scale", CANCER, "-s", tmp_path / "ranges"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(120)) == (b"", 0)
    assert len((tmp_path / "ranges").read_text().splitlines()) == 32


def test_a_descriptor_that_is_open_on_an_input_is_no_output(tmp_path):
    data = write(tmp_path / "data", IRIS.read_text())
    with data.open("a") as file:
        assert "also an input" in run("train", data, "-o", f"/dev/fd/{file.fileno()}", status=2).stderr
    assert data.read_text() == IRIS.read_text()
