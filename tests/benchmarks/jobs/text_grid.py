"""`grid` on 5,000 short texts beside GridSearchCV over TF-IDF and an SVM. The peer runs to its end, for its score."""

from ..bench import Bench, script
from ..peers import Work
from ..process import measure
from ..table import Table
from ..texts import made_texts

# The default RBF grid would keep the peer busy for many minutes, so both get every second value of C and γ.
WORKS = {"linear": Work(linear=True), "rbf": Work(tuple(range(-5, 16, 4)), tuple(range(1, -16, -4)))}
SETS = tuple(WORKS)
ROWS = 5000
LUCK = 0.005  # the folds differ, and a score's standard error is about this large


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    path, are_as_good = made_texts(bench, ROWS), []
    for name in sets:
        ours, result = bench.result(*WORKS[name].svmcv(path))
        peer = measure(script("sklearn_text", path, WORKS[name].dumps()), bench.stdout("peer"))
        scores = (result["best"]["score"], float(bench.stdout("peer").read_text())) if ours.done and peer.done else None
        are_as_good.append(scores and scores[0] >= scores[1] - LUCK)
        table.versus(name, ours, {"scikit-learn": peer}, accuracies=scores and "{:.2%} and {:.2%}".format(*scores))
    table.summarise(each_target=3)
    table.target("a score as good", are_as_good)
