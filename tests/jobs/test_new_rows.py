"""`predict` takes the types from the model, and gives one line for each row or an error."""

import select
import subprocess

import pytest

from tests.samples import write
from tests.support import IRIS, SMALL_GRID, SVMCV, refusal, result, run
from tests.tables import csv_of, labelled, noise

TRAINING = labelled(
    price=[f"${1000 + 37 * row:,}" for row in range(40)],
    day=[f"{row % 28 + 1:02}/{row % 12 + 1:02}/2021" for row in range(40)],
    alley=["None", "Paved", "", "Gravel"] * 10,
    remark=[f"{('good', 'bad')[row % 2]} house number {row}" for row in range(40)],
)
HEADER = "price,day,alley,remark\n"
ROW = '"$1,200",03/04/2021,None,a good house\n'


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("houses") / "model"
    run("train", "-", "-t", 0, "-o", path, input=TRAINING)
    return path


@pytest.mark.parametrize(
    "row",
    [
        "1200,03/04/2021,None,a good house\n",
        "$1200.00,2021-04-03,None,a good house\n",
        '1200,3 April 2021,none,"A GOOD, house"\n',
    ],
)
def test_a_row_is_prepared_alike_however_it_is_typed(model, row):
    assert run("scale", "-", "-r", model, input=HEADER + row) == run("scale", "-", "-r", model, input=HEADER + ROW)


def test_a_file_that_shows_the_other_order_in_its_dates_is_read_by_that(model):
    def prepared(*days):
        return run("scale", "-", "-r", model, input=HEADER + "".join(ROW.replace("03/04", day) for day in days)).stdout

    assert prepared("04/03", "12/31") == prepared("03/04", "31/12")


def test_another_unit_is_refused(model):
    assert "in $" in refusal("predict", model, "-", input=HEADER + ROW.replace("$", "€"), status=1)


def test_the_model_holds_no_row_of_text(model):
    assert "good house number 2" not in model.read_text()


@pytest.mark.parametrize("rows", ["-4.5,4.2,7\n-4.2,4.1,8\n", "4,5,0.2\n", "1,2,3\n2,3,4\n"])
def test_rows_that_are_wider_than_the_header_are_not_shifted(tmp_path, rows):
    run("train", "-", "-o", tmp_path / "model", input=labelled(a=noise(10), b=noise(10, 1)))
    assert "3 cells" in refusal("predict", tmp_path / "model", "-", input=f"a,b\n{rows}", status=1)


def test_rows_without_a_header_have_the_models_columns_on_request(model):
    assert "--no-header" in refusal("predict", model, "-", input=ROW * 3, status=1)
    assert run("predict", model, "-", "--no-header", input=ROW * 3).stdout == "a\n" * 3


def answers(model, *messages):
    """What a running `predict` says to each message, before it is sent the next."""
    with subprocess.Popen(
        [SVMCV, "predict", model, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as job:
        for message in messages:
            job.stdin.write(message.encode())
            yield job.stdout.readline().decode().strip() if select.select([job.stdout], [], [], 60)[0] else None


def test_a_pipe_of_table_rows_is_answered_row_by_row(model):
    messages = f"A title\n{HEADER}{ROW}", '1037,02/02/2021,Paved,"bad\nhouse"\n', ROW.replace("\n", "\r\n")
    assert list(answers(model, *messages)) == ["a", "b", "a"]


def test_a_pipe_of_svmlight_rows_is_answered_row_by_row(tmp_path):
    run("train", IRIS, "-o", tmp_path / "model")
    rows = IRIS.read_text().splitlines(keepends=True)[::60]
    assert list(answers(tmp_path / "model", *rows)) == [row.split()[0] for row in rows]


def test_a_long_test_file_keeps_the_texts_of_all_its_blocks(tmp_path):
    def reviews(rows):
        return labelled(review=[f"{('good', 'bad')[row % 2]} thing number {row} {'.' * 200}" for row in range(rows)])

    train, test = write(tmp_path / "train", reviews(20)), write(tmp_path / "test", reviews(4000))
    found = result("grid", train, "-t", 0, *SMALL_GRID[:2], "--test", test, "--memory", "100M")
    assert (found["test"]["score"], found["test"]["rows"]) == (1, 4000)


def test_a_model_is_read_under_the_limit_that_it_was_trained_under(tmp_path):
    path = write(tmp_path / "wide", labelled(**{f"x{column}": noise(100, column) for column in range(2000)}))
    run("train", path, "-o", tmp_path / "model", "--memory", "100M")
    assert len(run("predict", tmp_path / "model", path, "--memory", "100M").stdout.split()) == 100


def test_the_confusion_of_many_classes_is_its_commonest_mistakes():
    table = csv_of(x=noise(200), label=[f"class{row % 40}" for row in range(200)])
    shown = run("cv", "-", "--confusion", "-k", 2, input=table).stdout
    assert "commonest mistakes among 40 classes" in shown and len(shown.splitlines()) < 60
