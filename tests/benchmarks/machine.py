"""The hardware and versions that the figures belong to."""

import platform
import re
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil

from .bench import SVMCV
from .peers import CORES

PACKAGES = ("libsvm-official", "numpy", "scipy", "scikit-learn", "scikit-learn-intelex")


def first_line(*command: str) -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).partition("\n")[0]
    return None


def processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()


def installed(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


def describe() -> dict[str, str]:
    return {
        "hardware": f"{processor()}, {CORES} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB",
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "svmcv": first_line(SVMCV, "--version") or "unknown",
        "libsvm-tools": first_line("dpkg-query", "-Wf", "${Version}", "libsvm-tools") or "unknown",
        "packages": ", ".join(f"{package} {installed(package)}" for package in PACKAGES),
    }
