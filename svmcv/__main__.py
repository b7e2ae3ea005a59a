"""The process: what must be settled before numpy loads, and how it ends."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from svmcv.errors import INTERRUPTED

_ECHO_SECONDS = 1.0


def main() -> NoReturn:
    # svmcv spreads the work over the cores itself, and a process that has BLAS threads is unsafe to fork.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[pool] = "1"
    # Where `train` does use OpenMP, spinning threads would stall each other on a shared machine.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    # Loading modules makes no garbage, but would set off hundreds of collections.
    gc.set_threshold(200_000)
    # numpy would report an interrupted import as a broken installation.
    _on_interrupt(lambda *_: os._exit(INTERRUPTED))
    from svmcv.cli.main import run

    try:
        _on_interrupt(_interrupt_once())
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    # Everything is flushed and closed by now. Freeing gigabytes object by object would only take time.
    os._exit(status)


def _interrupt_once() -> Callable[..., None]:
    """A wrapper such as `timeout` passes on a Ctrl-C that has arrived already. The echo must not cost the results."""
    last = -_ECHO_SECONDS

    def interrupt(*_: object) -> None:
        nonlocal last
        if time.monotonic() - last >= _ECHO_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    return interrupt


def _on_interrupt(handler: Callable[..., object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


if __name__ == "__main__":
    main()
