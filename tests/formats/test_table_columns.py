"""A column's cells show its type, whatever their order; and what is ambiguous or faulty is named at once."""

import datetime
import random
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcv.errors import SvmcvError
from svmcv.formats.tables.dates import read_date
from svmcv.formats.tables.numbers import read_amount
from tests.samples import write
from tests.support import note_codes, refusal, result, run
from tests.tables import cells_of, csv_of, labelled, noise, read, types_of

AMOUNTS = [round(random.Random(row).uniform(-3000, 30_000), 2) for row in range(40)]
MOMENTS = [datetime.datetime(2021, 1, 1) + datetime.timedelta(minutes=31_337 * row) for row in range(40)]
WORDS = "the a grain bank rose fell wheat price market said".split()  # noqa: SIM905
SENTENCES = [" ".join(random.Random(row).choices(WORDS, k=6)) for row in range(40)]


def seconds(moment):
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


@pytest.mark.parametrize(
    ("spell", "unit"),
    [
        (lambda value: f"{'-' * (value < 0)}${abs(value):,.2f}", "$"),
        (lambda value: f"(£{-value:,.2f})" if value < 0 else f"£ {value:,.2f}", "£"),
        (lambda value: f"{value:_.2f}\xa0€".replace(".", ",").replace("_", "."), "€"),
        (lambda value: f"CHF {value:_.2f}".replace("_", "'"), "CHF"),
        (lambda value: f"{value}%", "%"),
        (lambda value: f"{value} mg/dL", "mg/dL"),
        (lambda value: f"{value}mm", "mm"),
        (lambda value: f"{value} °C".replace("-", "−"), "°C"),
    ],
)
def test_money_percentages_and_one_shared_unit_are_numbers(tmp_path, spell, unit):
    data = read(tmp_path, labelled(x=[*map(spell, AMOUNTS), "NA"]))
    assert (cells_of(data)["x"], data.schema.columns[0].unit) == ([*AMOUNTS, None], unit)


def test_nothing_needs_no_unit(tmp_path):
    assert cells_of(read(tmp_path, labelled(x=["0", "0", "0", " $ -  ", "$2.50"])))["x"] == [0, 0, 0, 0, 2.5]


def test_a_price_shows_that_its_comma_marks_thousands(tmp_path):
    assert cells_of(read(tmp_path, labelled(x=["$21,992", "$1,500", "$80"])))["x"] == [21_992, 1500, 80]


@settings(max_examples=200, derandomize=True)
@given(st.integers(-(10**12), 10**12), st.sampled_from([",", " ", "'", ""]))
def test_an_amount_is_worth_the_same_with_either_pair_of_marks(cents, separator):
    text = f"{cents / 100:,.2f}".replace(",", separator)
    swapped = text.translate(str.maketrans(".,", ",."))
    assert read_amount(text).with_point == read_amount(swapped).with_comma == cents / 100


@pytest.mark.parametrize(
    "texts",
    [
        ["1Story", "2Story"],
        ["1Story", "1Story", "2Story", "1.5Fin", "SLvl"],
        ["< 1 year", "1 year", *(f"{years} years" for years in range(2, 10)), "10+ years"],
        ["0", "0", "1", "2", "3+"],
        ["0-4", "5-9", "10-14", "Mar-05"],
        [f"9{digits}xx" for digits in range(10, 40)],
        [f"{number} {street} St" for number, street in enumerate(WORDS, 1)] * 3,
        ["1.2.10", "1.3.11", "2.1.12"],
    ],
)
def test_codes_that_start_with_digits_are_categories(tmp_path, texts):
    assert cells_of(read(tmp_path, labelled(code=texts * 4)))["code"] == texts * 4


@pytest.mark.parametrize("stray", ["see notes", "12 lb", "<5", "5%"])
def test_a_stray_among_numbers_with_a_unit_is_refused(stray):
    table = labelled(mass=[*(f"{value} kg" for value in AMOUNTS), stray])
    assert f"line 42: '{stray}': in column mass" in refusal("cv", "-", input=table, status=1)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y/%m/%d %H:%M:%S",
        "%d.%m.%Y %H:%M",
        "%d/%m/%y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d-%b-%y %H:%M",
        "%B %d, %Y %H:%M",
        "%a, %d %b %Y %H:%M:%S +0000",
    ],
)
def test_dates_in_the_usual_forms_are_the_same_times_as_a_feature_and_for_splits(tmp_path, form):
    texts = [moment.strftime(form) for moment in MOMENTS]
    data = read(tmp_path, labelled(seen=texts, sold=texts), time="sold")
    assert types_of(data) == {"seen": "date"}
    assert cells_of(data)["seen"] == data.times.tolist() == list(map(seconds, MOMENTS))


@settings(max_examples=200, derandomize=True)
@given(st.datetimes(datetime.datetime(1000, 1, 2), datetime.datetime(9999, 1, 1)), st.integers(-47, 47))
def test_a_time_in_any_zone_is_its_timestamp(moment, quarters):
    moment = moment.replace(tzinfo=datetime.timezone(datetime.timedelta(minutes=15 * quarters)))
    assert read_date(moment.isoformat()) == pytest.approx((moment.timestamp(),) * 2, abs=1e-4)


def test_where_day_and_month_cannot_be_told_apart_the_option_or_another_column_says(tmp_path):
    unclear = ["01/02/2021", "03/04/2021"]
    assert "--dates dmy or --dates mdy" in refusal("cv", "-", input=labelled(day=unclear), status=1)
    expected = [seconds(datetime.datetime(2021, 1, 2)), seconds(datetime.datetime(2021, 3, 4))]
    assert cells_of(read(tmp_path, labelled(day=unclear), dates="mdy"))["day"] == expected
    assert cells_of(read(tmp_path, labelled(day=unclear, paid=["01/31/2021"] * 2)))["day"] == expected


@pytest.mark.parametrize(("stray", "words"), [("12/31/2021", "order"), ("soon", "not a date"), ("31/02/2021", "not a")])
def test_a_stray_among_dates_is_refused(stray, words):
    assert words in refusal("cv", "-", input=labelled(day=["13/01/2021", "14/01/2021", stray]), status=1)


@pytest.mark.parametrize("month", ["2021-03", "03/2021", "Mar-2021"])
def test_a_month_is_its_first_day(tmp_path, month):
    assert cells_of(read(tmp_path, labelled(due=[month, "NaT"])))["due"] == [
        seconds(datetime.datetime(2021, 3, 1)),
        None,
    ]


def test_groups_of_digits_are_no_words(tmp_path):
    phones = [f"+41 79 {100 + 7 * row} {row:02} 12" for row in range(20)]
    assert read(tmp_path, labelled(phone=phones, x=noise(20))).remarks.codes == ("phone",)


def test_a_time_of_day_is_its_hours(tmp_path):
    assert cells_of(read(tmp_path, labelled(at=["06:30", "13:15:00", "12:45 AM"])))["at"] == [6.5, 13.25, 0.75]


def test_many_sentences_are_text_and_a_few_that_recur_are_categories(tmp_path):
    chinese = ["".join(random.Random(row).choices("今天气很好我们去公园玩", k=9)) for row in range(40)]
    table = labelled(news=SENTENCES, answer=SENTENCES[:4] * 10, chinese=chinese)
    assert types_of(read(tmp_path, table)) == {"news": "text", "answer": "category", "chinese": "text"}
    assert cells_of(read(tmp_path, table))["news"] == SENTENCES
    overruled = read(tmp_path, table, text=("answer",), categorical=("news",), drop=("chinese",))
    assert types_of(overruled) == {"news": "category", "answer": "text"}


def test_codes_that_hardly_repeat_are_left_out_and_the_report_says_so():
    table = labelled(ticket=[f"{'PC ' * (row % 4 == 0)}{1000 + 37 * row}" for row in range(60)], x=noise(60))
    found = result("cv", "-", input=table)
    assert (found["data"]["columns"], found["data"]["unused"]) == (["x"], ["ticket"])
    assert "unused-column" in note_codes(found)
    assert "Features: x; not used: ticket" in run("cv", "-", input=table).stdout


@pytest.mark.parametrize(
    ("texts", "categories"),
    [
        (["Yes", "yes", "yes", "NO", "No", "No"], ("No", "yes")),
        (["New  York", "new york", "new york", "Ｎew York."], ("new york",)),  # noqa: RUF001
        (["AA", "Aa", "aa", "unknown"], ("AA", "Aa", "aa", "unknown")),
        (["AABB", "AaBb", "aabb"], ("AABB", "AaBb", "aabb")),
    ],
)
def test_spellings_of_a_word_are_one_category_but_genotypes_are_not(tmp_path, texts, categories):
    assert read(tmp_path, labelled(kind=texts)).schema.columns[0].categories == categories


def test_single_letters_in_both_cases_are_asked_about():
    assert "--categorical sex" in refusal("cv", "-", input=labelled(sex=list("MMmFF")), status=1)


def test_a_class_called_na_is_counted_by_its_spelling_or_kept_on_request():
    table = csv_of(x=noise(30), label=["EU", "NA", "AS"] * 10)
    assert "10 rows without a label (NA)" in " ".join(run("cv", "-", input=table).stdout.split())
    assert result("cv", "-", "--categorical", "label", input=table)["data"]["classes"] == 3
    codes = csv_of(x=noise(30), label=["1", "NA", "2"] * 10)
    assert result("cv", "-", "--categorical", "label", input=codes)["data"]["classes"] == 2


def test_a_label_with_hundreds_of_whole_numbers_is_a_regression():
    assert result("cv", "-", input=csv_of(x=noise(200), y=range(0, 1400, 7)))["metric"] == "mse"


def test_one_message_names_every_faulty_column_once_with_a_command_that_works(tmp_path):
    dose = ["see notes" * 20 if row % 10 == 3 else value for row, value in enumerate(noise(60))]
    days = [f"0{row % 9 + 1}/01/2021" for row in range(60)]
    path = write(tmp_path / "my loans.csv", labelled(dose=dose, rooms=[1, 2, "many"] * 20, day=days))
    message = refusal("cv", path, "-k", 3, status=1)
    assert [message.count(f"in column {name},") for name in ("dose", "rooms", "day")] == [1, 1, 1]
    assert "5 more faults" in message and "see notes" * 6 not in message
    assert result(*shlex.split(message.splitlines()[-1])[1:])["data"]["columns"] == ["rooms", "day"]
    assert run("check", path, status=1).stdout.count("in column") == 3


def test_very_many_faulty_columns_are_named_briefly():
    message = refusal("cv", "-", input=labelled(**{f"x{number}": [1, 2, "many"] for number in range(50)}), status=1)
    assert message.count("in column") == 20 and "x48, x49." in message


_CELLS = st.sampled_from([
    "1", "2", "007", "1.5", "1,5", "1,234", "1.234", "", "NA", ".", "none", "x", "X", "Yes", "yes", "3+", "$4", "5 kg",
    "2021-03-04", "03/04/2021", "13/04/2021",
])  # fmt: skip


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(_CELLS, _CELLS), min_size=1, max_size=2), st.sampled_from(",;\t"))
def test_nothing_depends_on_where_in_the_file_a_row_stands(tmp_path_factory, odd_rows, delimiter):
    def outcome(place):
        rows = [(str(row % 7), str(row % 3), "ab"[row % 2]) for row in range(230)]
        rows[place:place] = [(*cells, "a") for cells in odd_rows]
        table = csv_of(delimiter, **dict(zip(("x", "z", "label"), zip(*rows, strict=True), strict=True)))
        try:
            data = read(tmp_path_factory.getbasetemp(), table)
        except SvmcvError:
            return None
        return data.schema, sorted(map(str, zip(*cells_of(data).values(), strict=True)))

    assert outcome(1) == outcome(220)


def test_new_rows_may_leave_out_a_unit_but_not_the_percent_sign(tmp_path):
    table = labelled(rate=[f"{row % 7}.5%" for row in range(20)], price=[f"${row % 9}" for row in range(20)])
    run("train", "-", "-o", tmp_path / "model", input=table)
    assert len(result("predict", tmp_path / "model", "-", input="rate,price\n5.5%,3\n0,$3\n")["predictions"]) == 2
    assert "share of 1" in refusal("predict", tmp_path / "model", "-", input="rate,price\n0.055,3\n", status=1)


def test_each_column_of_new_rows_keeps_its_own_order_of_day_and_month(tmp_path):
    table = labelled(sent=["13/01/2021", "14/01/2021"], paid=["01/13/2021", "12/13/2021"])
    run("train", "-", "-o", tmp_path / "model", input=table)

    def prepared(row):
        return run("scale", write(tmp_path / "new.csv", f"sent,paid\n{row}\n"), "-r", tmp_path / "model").stdout

    assert prepared("13/01/2021,02/03/2021") == prepared("2021-01-13,2021-02-03")


@pytest.mark.parametrize(
    ("cells", "words"),
    [(["1:02:10", "59:30"], "minutes and seconds"), (["13/04/85", "13/04/50"], "either century")],
)
def test_a_time_that_could_be_read_in_two_ways_is_refused(cells, words):
    assert words in refusal("cv", "-", input=labelled(x=cells), status=1)


@pytest.mark.parametrize("year", [2050, 9999])
def test_a_year_of_four_digits_may_lie_far_ahead(tmp_path, year):
    assert cells_of(read(tmp_path, labelled(due=[f"13/04/{year}"])))["due"] == [seconds(datetime.datetime(year, 4, 13))]


def test_a_word_that_only_starts_like_a_month_is_none():
    assert read_date("Marathon 2019") is None and read_date("Sept. 2019") == read_date("2019-09")


def test_check_does_not_call_a_column_empty_whose_cells_are_all_faulty():
    found = result("check", "-", input=labelled(day=["01/02/2021", "03/04/2021"], x=[1, 2], gap=["", "NA"]), status=1)
    assert [note["message"].split(".")[0] for note in found["notes"]] == [
        "In standard input, there are no values in gap"
    ]


def test_the_csv_of_check_has_one_header_whatever_the_first_column_holds():
    tables = labelled(x=[1, 2]), labelled(x=["u", "v"])
    assert len({run("check", "-", "-f", "csv", input=table).stdout.split()[0] for table in tables}) == 1
