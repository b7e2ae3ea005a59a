"""Damaged files, from a seeded fuzzer: only svmcv's own errors escape, and what is accepted can be used."""

import json
import random
import re
from contextlib import closing, suppress

import numpy as np
import pytest

from svmcv.errors import SvmcvError
from svmcv.formats.ranges import parse_ranges
from svmcv.formats.source import Source
from svmcv.formats.text import read_text
from svmcv.jobs.check import CheckRequest, check_file
from svmcv.learners.libsvm.svm import Svm
from svmcv.search.journal import Journal
from svmcv.search.scope import Scope
from tests.libsvm_programs import binding_train
from tests.samples import kernel_text, plain_rows, read_dataset, rows_of, write
from tests.stored import JOURNAL, MODEL, ROWS
from tests.support import IRIS, run

# A warning from numpy would reach the user's terminal.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MEMORY = 1 << 26
ROUNDS = 1000
WORDS = [
    *b"0 1 2 3 -1 0.5 1,5 1,365 2147483647 2147483648 1e308 -1e308 1e-320 1e999 nan inf qid: 0: x y SV".split(),
    *b': :: , ; . - + e # _ " { } [ ] null precomputed one_class nu_svr probA probB'.split(),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\v", b"\0", b"\x1c", b"\xff", b"\xef\xbb\xbf", b"\xc2\x85", b"9" * 5000),
]


def mutants(original, path, rounds=ROUNDS):
    """Writes each mutant to `path`, where the one that fails a test stays to be looked at."""
    draw = random.Random(1)
    for _ in range(rounds):
        content = original
        for _ in range(draw.choice([1, 1, 2, 4])):
            pieces = re.split(draw.choice([rb"(\n)", rb"([\s:])", rb"([\s:])", rb"()"]), content)
            at = draw.randrange(len(pieces))
            word, other = draw.choice(WORDS), draw.choice(pieces)
            pieces[at : at + 1] = draw.choice([[word], [word], [word, pieces[at]], [other], [], [draw.randbytes(1)]])
            content = b"".join(pieces[: at + 1] if draw.random() < 0.05 else pieces)
        yield str(write(path, content))


@pytest.mark.parametrize(
    "original", [b"1 1:0.5 3:-2\n-1 qid:2 2:1e-3 # note\n2\n", b"Title\r\n1,5 0:0,5 1:1,365\r\n2 1:3\r\n"]
)
def test_the_svmlight_reader(tmp_path, original):
    accepted = 0
    for path in mutants(original, tmp_path / "data"):
        faults = None
        with suppress(SvmcvError):
            faults = check_file(CheckRequest(Source(path), memory=MEMORY)).faults
        with suppress(SvmcvError):
            data = read_dataset(path, MEMORY)
            accepted += 1
            assert not faults
            assert np.isfinite(data.labels).all() and np.isfinite(data.values).all()
            for _, entries in rows_of(data):
                assert (np.diff([-1, *(index for index, _ in entries)]) > 0).all()
    assert 0 < accepted < ROUNDS


@pytest.mark.parametrize("options", ["-b 1", "-s 1 -t 1", "-s 2 -b 1", "-s 3 -t 3 -b 1", "-t 4", "scaled"])
def test_the_model_reader_and_predictions_from_what_it_accepts(tmp_path, options):
    data, model, accepted = ROWS, MODEL, 0
    if options == "-t 4":
        rows = plain_rows(ROWS.read_text())
        data = write(tmp_path / "kernel", kernel_text(rows, rows))
    if options != "scaled":
        # One-class probabilities need more rows than ROWS has.
        model = binding_train(IRIS if "-s 2" in options else data, options, tmp_path / "original")
    # The short header decides what LIBSVM reads from memory, so it gets as many rounds as the rest.
    header, marker, body = model.read_bytes().partition(b"\nSV\n")
    for part, before, after in ((header, b"", marker + body), (body, header + marker, b"")):
        mutant = tmp_path / "model"
        for path in mutants(part, mutant, ROUNDS // 4):
            write(mutant, before + mutant.read_bytes() + after)
            asked = "-b", int("-b" in options), "--decision-values", "-f", "json", "-j", 1, "--memory", MEMORY
            done = run("predict", path, data, *asked, status=None)
            if not done.returncode:
                assert len(json.loads(done.stdout, parse_constant=pytest.fail)["predictions"]) == 12
                accepted += 1
    assert 0 < accepted < ROUNDS // 2


def test_the_range_reader_and_scaling_by_what_it_accepts(tmp_path):
    data, accepted = read_dataset(str(ROWS), MEMORY), 0
    for path in mutants(b"y\n0 1\n1 3\nx\n-1 1\n1 9 60\n3 -3 5\n", tmp_path / "ranges", 3 * ROUNDS):
        with suppress(SvmcvError):
            ranges = parse_ranges(read_text(path, MEMORY), "ranges")
            scaled = ranges.scaling.apply(ranges.scale_labels(data))
            assert np.isfinite(scaled.values).all() and np.isfinite(scaled.labels).all()
            accepted += 1
    assert 0 < accepted < 3 * ROUNDS


def test_the_journal_reader_gives_true_scores_or_leaves_the_file_untouched(tmp_path):
    header, *cells = map(json.loads, JOURNAL.read_text().splitlines())
    journal, accepted = tmp_path / "journal", 0
    for path in mutants(JOURNAL.read_bytes(), journal):
        before = journal.read_bytes()
        try:
            opened = Journal(path, header["fingerprint"], None)
        except SvmcvError:
            assert journal.read_bytes() == before
            continue
        with closing(opened):
            for cell in cells:
                if scores := opened.find(Scope(), Svm(c=cell["cell"][1], gamma=cell["cell"][2])):
                    assert (scores.score, list(scores.folds)) == (cell["score"], cell["folds"])
                    accepted += 1
    assert accepted
