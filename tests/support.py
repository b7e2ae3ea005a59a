"""Running the real command, and the sample data."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"
CANCER = DATA / "breast-cancer.scale"
IRIS = DATA / "iris.scale"
WINE = DATA / "wine.txt"
DIABETES = DATA / "diabetes.scale"
SVMCV = str(Path(sys.executable).with_name("svmcv"))

needs_libsvm_tools = pytest.mark.skipif(
    not shutil.which("svm-train") and not os.environ.get("CI"), reason="libsvm-tools is not installed"
)


def run(*arguments, status=0, **options):
    """Run svmcv and return the finished process. A status of None accepts any."""
    options = {"capture_output": True, "text": True, "timeout": 120} | options
    done = subprocess.run([SVMCV, *map(str, arguments)], **options)
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def result(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def note_codes(document):
    return [note["code"] for note in document["notes"]]
