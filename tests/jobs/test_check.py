"""`check` lists every faulty line, then describes the rest."""

import gzip

import pytest
from sklearn.datasets import load_svmlight_file

from tests.samples import write
from tests.support import IRIS, WINE, note_codes, result, run

FAULTY = "1 1:2\n1 1:nan\n\n2 3:-4\ncat 1:1\n2 2:1 2:1\n2 1:\n"


def test_a_clean_file_is_described():
    found, matrix = result("check", WINE), load_svmlight_file(WINE)[0].toarray()
    assert (found["data"]["rows"], found["data"]["features"], found["density"], found["faults"]) == (178, 13, 1, [])
    assert {entry["label"]: entry["rows"] for entry in found["labels"]} == {1: 59, 2: 71, 3: 48}
    assert [(entry["min"], entry["max"]) for entry in found["ranges"]] == [(min(c), max(c)) for c in matrix.T]
    assert note_codes(found) == ["unscaled"]


def test_every_faulty_line_is_listed_and_left_out_of_the_figures():
    found = result("check", "-", input=FAULTY, status=1)
    assert [(f["line"], f["token"]) for f in found["faults"]] == [(2, "1:nan"), (5, "cat"), (6, "2:1"), (7, "1:")]
    assert (found["data"]["rows"], found["density"]) == (2, 2 / 6)
    assert found["ranges"] == [{"index": 1, "min": 0, "max": 2}, {"index": 3, "min": -4, "max": 0}]


def test_the_table_has_faults_then_figures():
    text = run("check", "-", input=FAULTY, status=1).stdout
    places = [text.index(words) for words in ("line 2: '1:nan'", "line 7: '1:'", "2 rows", "33.3%", "50.00%")]
    assert places == sorted(places)


def test_a_file_of_only_faulty_lines_is_still_listed():
    assert len(result("check", "-", input="1 1:nan\n2 1:inf\n", status=1)["faults"]) == 2


def test_skipped_lines_are_noted_in_utf_16_from_a_pipe():
    found = result("check", "-", input=f"Iris\n150\n{IRIS.read_text()}".encode("utf-16"))
    assert (found["data"]["rows"], note_codes(found)) == (150, ["skipped-lines"])


@pytest.mark.parametrize(("options", "status"), [((), 0), (("-s", "c-svc"), 1)])
def test_fractional_labels_are_a_fault_only_for_classification(options, status):
    assert ("line 2: '1.5'" in run("check", "-", *options, input="1 1:1\n1.5 1:2\n", status=status).stderr) == status


def test_tokens_are_shown_as_text():
    done = run("check", "-", input="1 1:1\n1 1:[red]\x1b[2J\n", status=1)
    assert "[red]" in done.stdout and "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize("row", [b"1 1:1\n", b"1 1:x\n"])
def test_a_small_archive_of_gigabytes_is_refused_at_the_limit(tmp_path, row):
    path = write(tmp_path / "data.gz", gzip.compress(row * 200_000) * 4000)
    assert "memory limit of 16 MB" in run("check", path, "--memory", "16M", status=1).stderr
