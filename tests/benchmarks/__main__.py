"""Time svmcv beside its peers. Exits 1 if a command fails or answers differ, but not for a missed target."""

import argparse
import json
import sys
import tempfile
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from . import machine
from .bench import SVMCV, Bench
from .contest import PEERS
from .table import Table

JOBS = (
    *("grid", "cv", "special", "untuned", "startup", "read", "scaling", "tools", "climb", "evolve"),
    *("loo", "nested", "scale-grid", "compare", "split", "model", "memory"),
    *("classes", "table-grid", "table-read", "table-scaling", "text-grid", "large", "quarter", "sample", "replay"),
    *("permutations", "select", "coverage", "fast-grid", "fast-large", "fit"),
)


def parse() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)} (default: all)")
    add("--data", type=Path, required=True, metavar="DIR", help="the folder of data sets")
    add("--sets", type=names, metavar="A,B", help="of each job's sets, run only these")
    add("--peers", type=names, default=PEERS, metavar="A,B", help=f"of {', '.join(PEERS)}, run only these")
    add("--cap", type=float, default=5, help="stop a peer at this many times svmcv's time (default: 5)")
    add("--json", type=Path, metavar="FILE", help="also write every figure here, after each job")
    options = parser.parse_intermixed_args()
    if unknown := (set(options.jobs) - set(JOBS)) | (set(options.peers) - set(PEERS)):
        parser.error(f"no such job or peer: {', '.join(sorted(unknown))}")
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if not machine.first_line(SVMCV, "--version"):
        parser.error(f"{SVMCV} does not run: install svmcv or set $SVMCV")
    return options


def main() -> int:
    options = parse()
    jobs = {name: import_module(f".jobs.{name.replace('-', '_')}", __package__) for name in options.jobs or JOBS}
    known = {name for job in jobs.values() for name in job.SETS}
    if unknown := set(options.sets or ()) - known:
        sys.exit(f"these jobs have no set {', '.join(sorted(unknown))}; choose from {', '.join(sorted(known))}")
    facts = machine.describe()
    print(*(f"- {key}: {value}" for key, value in facts.items()), sep="\n")
    print("\nWhole-process wall time in seconds; ratios are against the fastest peer.")
    print('The column "usual" is the ratio without the hand-tuned peer.')
    print('"> N" is a peer stopped after N seconds, and "≥" a ratio that is therefore a lower bound.')
    tables: dict[str, Table] = {}
    with tempfile.TemporaryDirectory(prefix="svmcv-bench-") as folder:
        bench = Bench(options.data.resolve(), Path(folder), options.peers, options.cap)
        for name, job in jobs.items():
            sets = [each for each in job.SETS if not options.sets or each in options.sets]
            if not sets:
                continue
            print(f"\n## {name}\n\n{job.__doc__}\n", flush=True)
            tables[name] = Table(partial=len(sets) < len(job.SETS))
            job.run(bench, tables[name], sets)
            if options.json:
                report = {"machine": facts, "jobs": {key: asdict(table) for key, table in tables.items()}}
                options.json.write_text(json.dumps(report, indent=1) + "\n")
    return int(any(table.faulty for table in tables.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
