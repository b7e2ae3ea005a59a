"""Files, archives and pipes become one dataset, within the memory limit."""

import bz2
import gzip
import lzma

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from svmcv.errors import DataError
from tests.samples import MEMORY, plain_rows, random_rows, read_blocks, read_dataset, rows_of, text_of, write
from tests.support import CANCER, DIABETES, IRIS, WINE, traced_memory

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
TEXT = IRIS.read_text()


def read(path, memory=MEMORY):
    return read_dataset(str(path), memory)


@pytest.mark.parametrize("path", [CANCER, DIABETES, IRIS, WINE], ids=lambda path: path.name)
def test_the_samples_read_as_in_scikit_learn(path):
    data, (matrix, labels) = read(path), load_svmlight_file(path, zero_based=True)
    assert data.labels.tolist() == labels.tolist()
    assert data.starts.tolist() == matrix.indptr.tolist()
    assert (data.indices.tolist(), data.values.tolist()) == (matrix.indices.tolist(), matrix.data.tolist())


def test_index_zero_from_scikit_learn_counts_as_a_feature(tmp_path):
    path = str(tmp_path / "data")
    dump_svmlight_file(np.array([[1.5, 0, 2], [0, 3, 0]]), [1, 2], path, comment="two rows", query_id=[7, 8])
    assert rows_of(read(path)) == [(1, [(0, 1.5), (2, 2)]), (2, [(1, 3)])]
    assert read(path).features == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be"])
def test_files_from_windows_read_like_the_clean_file(tmp_path, encoding):
    text = "\ufeff" * encoding.startswith("utf-16") + TEXT.replace("\n", "\r\n")
    assert rows_of(read(write(tmp_path / "data", text.encode(encoding)))) == plain_rows(TEXT)


def test_a_comment_may_hold_any_bytes(tmp_path):
    assert rows_of(read(write(tmp_path / "data", b"1 1:2 # caf\xe9\n"))) == [(1, [(1, 2)])]


@pytest.mark.parametrize("suffix", PACKERS)
def test_an_archive_opens_by_its_suffix(tmp_path, suffix):
    assert rows_of(read(write(tmp_path / f"data.{suffix}", PACKERS[suffix](TEXT.encode())))) == plain_rows(TEXT)


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("damage", ["cut", "overwritten", "not packed"])
def test_a_damaged_archive_is_refused(tmp_path, suffix, damage):
    packed = PACKERS[suffix](TEXT.encode())
    content = {"cut": packed[:-20], "overwritten": packed[:200] + bytes(9) + packed[209:], "not packed": TEXT}[damage]
    with pytest.raises(DataError, match=rf"data\.{suffix}: .*damaged"):
        read(write(tmp_path / f"data.{suffix}", content))


@pytest.mark.parametrize("suffix", PACKERS)
def test_an_archive_without_its_suffix_is_told_to_get_one(tmp_path, suffix):
    with pytest.raises(DataError, match="needs the suffix"):
        read(write(tmp_path / "data", PACKERS[suffix](TEXT.encode())))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(DataError, match=f"{path.name}: cannot be read"):
            read(path)


def test_a_count_on_top_is_skipped_but_a_row_without_features_is_not(tmp_path):
    counted = read(write(tmp_path / "counted", f"150\n{TEXT}"))
    assert (rows_of(counted), counted.skipped) == (plain_rows(TEXT), (1,))
    assert rows_of(read(write(tmp_path / "bare", f"2\n{TEXT}"))) == [(2, []), *plain_rows(TEXT)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_chunk_may_end_anywhere_in_a_line(tmp_path, end):
    row = f"-1 2:0.5 #{'x' * 4000}{end}"
    for offset in range(-3, 11):
        # The reader's first chunk of 2**18 characters ends `offset` characters into the second row.
        padding = "#" * (2**18 - len(row) - len(end) - offset) + end
        data = read(write(tmp_path / "data", padding + row * 3))
        assert (rows_of(data), data.lines.tolist()) == ([(-1, [(2, 0.5)])] * 3, [2, 3, 4])


def test_a_file_of_many_chunks_reads_the_same_whole_and_in_blocks(tmp_path):
    rows = [*random_rows(3000, 50, 20), *random_rows(1, 60_000, 60_000), *random_rows(10, 50, 20)]
    path = write(tmp_path / "data", text_of(rows))
    blocks = list(read_blocks(str(path), MEMORY))
    assert len(blocks) > 1
    assert rows_of(read(path)) == rows_of(*blocks) == rows
    with pytest.raises(DataError, match="line 3012: '1:nan'"):
        read(write(path, text_of(rows) + "1 1:nan\n"))


def test_memory_does_not_follow_the_highest_index(tmp_path):
    path = write(tmp_path / "data", f"1 1:1\n2 {2**31 - 1}:1\n")
    with traced_memory() as memory:
        assert read(path, 1 << 20).used.indices.tolist() == [1, 2**31 - 1]
        assert memory()[1] < 10 << 20


@pytest.mark.parametrize(
    ("suffix", "unit"),
    [("gz", b"1 1:1\n"), ("gz", b"\n"), ("gz", b"# note\n"), ("gz", b"1"), ("bz2", b" "), ("xz", b"1 1:1\n")],
)
def test_a_small_archive_of_gigabytes_is_refused_at_the_limit(tmp_path, suffix, unit):
    path = write(tmp_path / f"data.{suffix}", PACKERS[suffix](unit * (2**20 // len(unit))) * 4000)
    with pytest.raises(DataError, match=r"limit of 4 MB.*--memory"):
        read(path, 4 << 20)


def test_blocks_stream_a_file_that_is_larger_than_the_limit(tmp_path):
    path = write(tmp_path / "data", TEXT * 400)
    assert sum(map(len, read_blocks(str(path), 1 << 20))) == 150 * 400
    with pytest.raises(DataError, match="limit of 1 MB"):
        read(path, 1 << 20)


def test_a_count_that_is_also_a_label_is_ambiguous(tmp_path):
    with pytest.raises(DataError, match="line 1: '4': this could be a count"):
        read(write(tmp_path / "data", "4\n1 1:1\n2 1:1\n3 1:1\n4 1:1\n"))
