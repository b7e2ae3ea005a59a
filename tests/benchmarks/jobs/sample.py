"""`grid --sample 4000 --search climb --test` beside the climb on all rows; test accuracies in percent.

A set without a test file gives a quarter of its rows, by `svmcv split`. On fashion60k only the sample is searched.
"""

from ..bench import Bench
from ..table import Table, speedup

SETS = ("a9a", "letter.scale", "fashion60k")
PUBLISHED = 89.7  # Xiao, Rasul and Vollgraf (2017), for an RBF SVM


def run(bench: Bench, table: Table, sets: list[str]) -> None:
    verdicts = {}
    for name in sets:
        train, test = bench.file(name), bench.data / f"{name}.t"
        if not test.exists():
            whole, train, test = train, bench.temp / f"{name}.train", bench.temp / f"{name}.test"
            bench.svmcv("split", whole, "--train", train, "--test", test)
        command = "grid", train, "--search", "climb", "--test", test
        ours, found = bench.result(*command, "--sample", 4000)
        score = 100 * found["test"]["score"]
        if name == "fashion60k":
            table.add(name, {"sample": ours, "its score": score, "all rows": None, "their score": None, "ratio": None})
            verdicts[f"{name} reaches {PUBLISHED}%"] = score >= PUBLISHED
            continue
        full, reference = bench.result(*command)
        ratio, best = speedup(ours, full), 100 * reference["test"]["score"]
        table.add(name, {"sample": ours, "its score": score, "all rows": full, "their score": best, "ratio": ratio})
        verdicts[f"{name} within 0.5 points"] = best - score <= 0.5
        if name == "a9a":
            verdicts["a9a at least 5× sooner"] = bool(ratio and ratio.value >= 5)
    for text, verdict in verdicts.items():
        table.target(text, [verdict])
