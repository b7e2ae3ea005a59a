"""The process: what must be settled before numpy loads, and how it ends."""

import gc
import os
import signal
import sys
from typing import NoReturn

from svmcv.errors import INTERRUPTED


def main() -> NoReturn:
    # svmcv spreads the work over the cores itself, and a process that has BLAS threads is unsafe to fork.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[pool] = "1"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Loading modules makes no garbage, but would set off hundreds of collections.
    gc.set_threshold(200_000)
    try:
        from svmcv.cli.main import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    # Everything is flushed and closed by now. Freeing gigabytes object by object would only take time.
    os._exit(status)


if __name__ == "__main__":
    main()
