"""PATH WORK: `svm-train -v` once for each cell, on every core, which is what grid.py does."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import CORES, Work

if __name__ == "__main__":
    path, work = Path(sys.argv[1]), Work.loads(sys.argv[2])
    os.environ["OMP_NUM_THREADS"] = "1"
    commands = [work.svm_train(path, *cell) for cell in work.cells]
    with ThreadPoolExecutor(CORES) as pool:
        print(*pool.map(lambda command: subprocess.check_output(command, text=True), commands), sep="")
