"""Untidy text is read like the clean file; anything doubtful is refused with line, token and remedy."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmcv.errors import DataError
from svmcv.formats.svmlight.parser import Parser
from tests.samples import parse, plain_rows, rows_of, text_of

CLEAN = "1 1:0.5 3:-2\n-1 2:1.25 3:4 10:0.001\n1\n-1 1:7\n"
FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1).replace("\n", "\r\r\n", 1),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\t\n\n"),
    "tabs": CLEAN.replace(" ", "\t"),
    "padding": "  " + CLEAN.replace(" ", " \t ").replace("\n", " \n  "),
    "comments": "# 9 9:9\n" + CLEAN.replace("\n", " # größe 5:1,5\n#\n"),
    "comments that touch": CLEAN.replace("\n", "#x\n"),
    "qid": "1 qid:4 1:0.5 3:-2\n-1 qid:4 2:1.25 3:4 10:0.001\n1 qid:5\n-1 qid:6 1:7\n",
    "unsorted": "1 3:-2 1:0.5\n-1 10:0.001 2:1.25 3:4\n1\n-1 1:7\n",
    "other spellings": "+1 1:.5 3:-2.\n-1.0 2:+1.25 03:4 10:1E-3\n1e0\n-1.000 1:7\n",
    "decimal commas": CLEAN.replace(".", ","),
    "space after colon": CLEAN.replace(":", ": "),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "true minus": CLEAN.replace("-", "−"),
    "joined files with a BOM": CLEAN.replace("\n", "\n\ufeff", 1),
}
FAULTS = [
    *((f"1 1:{word}", f"1:{word}", "not a finite") for word in ("nan", "NaN", "inf", "-Infinity", "1e999")),
    *((f"1 1:{word}", f"1:{word}", "not a number") for word in ("?", "NA", "1_0", "0x10", "1.2.3", "-", "5%", "10²")),
    *((f"1 {i}:3 5:1", f"{i}:3", "0 to 2,147,483,647") for i in ("-1", "1.5", "a", "", 2**31, 2**32 + 1, 10**20 + 1)),
    ("nan 1:1", "nan", "not a finite"),
    ("1 2:1 2:1", "2:1", "twice"),
    ("1 2:1 5:1 2:3", "2:3", "twice"),
    ("1 1:1 2:", "2:", "cut short"),
    ("1 1: 2:1", "1:", "cut short"),
    ("1 1:1 2", "2", "index:value"),
    ("1 1=5 2:3", "1=5", "index:value"),
    ("1 1:2:3", "1:2:3", "index:value"),
    ("1,2 1:1", "1,2", "multi-label"),
    ("1,2,3 1:1", "1,2,3", "multi-label"),
    ("3, 6, 2 2:1", "3,", "multi-label"),
    ("+1:0.5 1:1", "+1:0.5", "label:weight"),
    ("1 cost:2.0 1:1", "cost:2.0", "weight for the row"),
    ("\N{EN DASH}1 1:1", "\N{EN DASH}1", "en-dash"),
    ("1 1:\N{EN DASH}1", "1:\N{EN DASH}1", "en-dash"),
    ("cat 1:1", "cat", "Number the classes"),
    ("1:1 2:1", "1:1", "no label"),
    ("1 1:1,365", "1:1,365", "thousands"),
    ("1 1:1,234.5", "1:1,234.5", "thousands"),
    ("1 1:1, 2:1", "1:1,", "spaces"),
    ("1 1:1;2:1", "1:1;2:1", "spaces"),
    ("1 qid:a 1:1", "qid:a", "qid"),
    ("1 1:1 qid:2", "qid:2", "right after the label"),
    ("1,0.5,2", "1,0.5,2", "CSV"),
    ("1;0,5;2", "1;0,5;2", "CSV"),
    ("1 0.5 2", "0.5", "plain columns"),
]


def refusal(*chunks, **options):
    with pytest.raises(DataError) as caught:
        parse(*chunks, **options)
    return str(caught.value)


@pytest.mark.parametrize("form", FORMS)
def test_untidy_text_reads_like_the_clean_file(form):
    assert parse(FORMS[form]) == plain_rows(CLEAN)


@pytest.mark.parametrize("title", ["Wine data", "4 10", "4 rows, 10 features", "label features", "2024-03-01", "----"])
def test_a_title_above_the_first_row_is_skipped_and_recorded(title):
    [block] = Parser("data.txt").parse([f"\n{title}\n\n{CLEAN}"])
    assert rows_of(block) == plain_rows(CLEAN)
    assert (block.skipped, block.lines.tolist()) == ((2,), [4, 5, 6, 7])


def test_words_below_the_first_row_are_no_title():
    assert "line 5: 'Total'" in refusal(CLEAN + "Total\n")


@pytest.mark.parametrize(("above", "number"), [("", 1), ("1 1:0.5\r\n# note\r\n\r\n", 4)], ids=["first", "later"])
@pytest.mark.parametrize(("line", "token", "remedy"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_faulty_row_is_refused_with_file_line_token_and_remedy(above, number, line, token, remedy):
    message = refusal(f"{above}{line}\n{CLEAN}")
    assert message.startswith(f"data.txt, line {number}: '{token}': ")
    assert remedy in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("\n# only a comment\n", "empty"),
        ("label,width,height\n1,0.5,2\n2,0.25,3\n", "CSV"),
        ("5.1,3.5,setosa\n" * 100, "CSV"),
        ("1 5 3\n2 4 4\n", "plain columns"),
        ("1\t5\t3\n" * 100, "plain columns"),
        ("1,2 1:1\n2,3 1:2\n", "multi-label"),
        ("1 1:1,365\n2 1:12,500\n", "thousands"),
        ("svm_type c_svc\nkernel_type rbf\nSV\n1 1:1\n", "model file"),
    ],
    ids=lambda value: value[:20],
)
def test_another_kind_of_file_is_named(text, words):
    assert words in refusal(text)


def test_a_later_chunk_settles_what_a_comma_means():
    assert parse("1,5 1:1,365\n", "2 1:3\n", "2 1:0,5\n") == plain_rows("1.5 1:1.365\n2 1:3\n2 1:0.5\n")
    assert "line 1: '1:1,365'" in refusal("1 1:1,365\n", "2 1:3\n", "2 1:0.5\n")


def test_every_faulty_line_can_be_listed_while_the_rest_is_read():
    faults = []
    rows = parse("".join(f"{n} 1:0.5\n{line}\n" for n, (line, _, _) in enumerate(FAULTS)), on_fault=faults.append)
    assert [(fault.line, fault.token) for fault in faults] == [(2 * n + 2, f[1]) for n, f in enumerate(FAULTS)]
    assert rows == [(n, [(1, 0.5)]) for n in range(len(FAULTS))]


def test_a_long_token_is_cut_in_the_message():
    assert len(refusal("1 1:" + "x" * 10_000)) < 250


def test_qids_are_kept_apart_from_features():
    [block] = Parser("data.txt").parse([FORMS["qid"]])
    assert block.group_codes.tolist() == [4, 4, 5, 6]


def test_labels_may_be_left_out_of_all_rows_or_none():
    assert [entries for _, entries in parse("1:2 3:4\nqid:1 2:5\n", need_labels=False)] == [[(1, 2), (3, 4)], [(2, 5)]]
    assert "line 2: '1'" in refusal("1:2\n", "1 1:2\n", need_labels=False)
    assert "line 2: '1:2'" in refusal("1 1:2\n", "1:2\n", need_labels=False)


ENTRIES = st.dictionaries(st.integers(0, 2**31 - 1), st.floats(-1e30, 1e30), max_size=4)


@given(st.lists(st.tuples(st.integers(-9, 9), ENTRIES), min_size=1, max_size=8), st.sets(st.integers(1, 16)))
def test_rows_and_line_numbers_do_not_depend_on_the_chunks(rows, cuts):
    rows = [(label, list(entries.items())) for label, entries in rows]
    lines = ("A title\n" + text_of(rows).replace("\n", "\r\n# note\n")).splitlines(keepends=True)
    blocks = list(Parser("data.txt").parse("".join(lines[a:b]) for a, b in pairwise([0, *sorted(cuts), 99])))
    assert rows_of(*blocks) == [(label, sorted(entries)) for label, entries in rows]
    assert [line for block in blocks for line in block.lines] == list(range(2, 2 * len(rows) + 2, 2))
