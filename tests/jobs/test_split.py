"""`split` copies every row, as written, into exactly one of two files."""

from collections import Counter

import pytest

from svmcv.splits.options import SplitOptions
from svmcv.splits.splitter import Splitter
from tests.samples import read_dataset, rows_of, write
from tests.support import DIABETES, IRIS, run

LINES = [f"+{1 + (row % 5 == 0)} qid:{row // 4}\t2:{row}.50  1:1e0 # é {row}\r\n".encode() for row in range(100)]


def split(folder, content, *options):
    run("split", write(folder / "data", content), "--train", folder / "train", "--test", folder / "test", *options)
    return [(folder / name).read_bytes().splitlines(keepends=True) for name in ("train", "test")]


@pytest.mark.parametrize(("size", "shares"), [("0.25", [20, 5]), ("10", [8, 2])])
def test_each_class_gives_its_share_of_rows_as_written_and_in_order(tmp_path, size, shares):
    train, test = split(tmp_path, b"A title\r\n" + b"# note\r\n\r\n".join(LINES), "--test-size", size)
    assert (train, test) == ([line for line in LINES if line not in test], [line for line in LINES if line in test])
    assert Counter(line[:2] for line in test) == {b"+1": shares[0], b"+2": shares[1]}


def test_the_seed_decides_the_rows_which_are_those_of_cv_holdout(tmp_path):
    first, second = (run("split", IRIS, "--test", "-", "--seed", seed).stdout for seed in (1, 2))
    assert run("split", "-", "--test", "-", input=IRIS.read_text()).stdout == first != second
    run("cv", IRIS, "--holdout", 0.25, "--seed", 2, "--predictions", tmp_path / "rows.csv")
    rows = sorted(int(line.split(",")[0]) for line in (tmp_path / "rows.csv").read_text().splitlines()[1:])
    assert second.splitlines() == [IRIS.read_text().splitlines()[row - 1] for row in rows]


def test_no_group_is_on_both_sides(tmp_path):
    train, test = split(tmp_path, b"".join(LINES), "--groups", "qid", "--test-size", 20)
    assert (len(train), len(test)) == (80, 20)
    assert not {line.split()[1] for line in train} & {line.split()[1] for line in test}


def test_without_shuffling_the_last_rows_of_a_long_file_are_the_test_rows(tmp_path):
    lines = [f"{row / 7} 1:{row}\n".encode() for row in range(30_000)]
    assert split(tmp_path, b"".join(lines).rstrip(), "--no-shuffle") == [lines[:22_500], lines[22_500:]]


def test_whole_number_targets_of_a_regression_are_drawn_fairly(tmp_path):
    # Most of these labels occur once or twice. Taken for classes, the rare ones never reach the test file.
    counts = Counter(line.split()[0] for line in DIABETES.read_bytes().splitlines())
    _, test = split(tmp_path, DIABETES.read_bytes())
    assert any(counts[line.split()[0]] == 1 for line in test)


@pytest.mark.parametrize(
    ("text", "options", "status", "words"),
    [
        ("1 1:1\n2 1:2\n", "", 2, "name the outputs"),
        ("1 1:1\n2 1:2\n", "--train a --test ./a", 2, "also the output of --train"),
        ("1 1:1\n2 1:2\n", "--train a --test b --test-size 5", None, "2 rows"),
        ("1 1:1\n2 1:nan\n", "--train a --test b", 1, "line 2"),
    ],
)
def test_mistakes_write_nothing(tmp_path, text, options, status, words):
    done = run("split", "-", *options.split(), input=text, cwd=tmp_path, status=status)
    assert done.returncode and words in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_past_the_first_chunk_the_labels_alone_give_the_split_of_whole_rows(tmp_path, end):
    lines = [
        f" {row % 3}\tqid: {row // 7} 1: 0.5 2:{row} # row" if row % 50 else "# a comment" for row in range(20_000)
    ]
    (tmp_path / "rows").write_bytes(end.join(lines).encode())
    for options in ([], ["--groups", "qid"]):
        run("split", tmp_path / "rows", "--test", tmp_path / "test", "--force", *options)
        data, found = read_dataset(tmp_path / "rows"), read_dataset(tmp_path / "test")
        [expected] = Splitter(data, not options, data.group_codes if options else None).partitions(
            SplitOptions(holdout=0.25)
        )
        assert rows_of(found) == rows_of(data.take(expected.test(0)))
