"""The shared library that libsvm-official installs, and the C runtime under it.

Loading it directly takes a millisecond; importing the official binding takes two hundred.
"""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_uint, c_void_p
from functools import cache
from importlib.util import find_spec

from svmcv.errors import RunError


class SvmProblem(ctypes.Structure):
    _fields_ = (("l", c_int), ("y", c_void_p), ("x", c_void_p))


class SvmParameter(ctypes.Structure):
    _fields_ = (
        ("svm_type", c_int),
        ("kernel_type", c_int),
        ("degree", c_int),
        ("gamma", c_double),
        ("coef0", c_double),
        ("cache_size", c_double),
        ("eps", c_double),
        ("C", c_double),
        ("nr_weight", c_int),
        ("weight_label", POINTER(c_int)),
        ("weight", POINTER(c_double)),
        ("nu", c_double),
        ("p", c_double),
        ("shrinking", c_int),
        ("probability", c_int),
    )


class SvmModel(ctypes.Structure):
    _fields_ = (
        ("param", SvmParameter),
        ("nr_class", c_int),
        ("l", c_int),
        ("SV", c_void_p),
        ("sv_coef", POINTER(POINTER(c_double))),
        ("rho", POINTER(c_double)),
        ("probA", POINTER(c_double)),
        ("probB", POINTER(c_double)),
        ("prob_density_marks", POINTER(c_double)),
        ("sv_indices", POINTER(c_int)),
        ("label", POINTER(c_int)),
        ("nSV", POINTER(c_int)),
        ("free_sv", c_int),
    )


@cache
def libsvm() -> ctypes.CDLL:
    spec = find_spec("libsvm")
    folders = (spec and spec.submodule_search_locations) or []
    paths = [entry.path for folder in folders for entry in os.scandir(folder) if entry.name.startswith("clib.")]
    if not paths:
        raise RunError("LIBSVM is not installed: run pip install --force-reinstall libsvm-official.")
    try:
        library = ctypes.CDLL(paths[0])
    except OSError as error:
        needs = "the Visual C++ Redistributable" if sys.platform == "win32" else "the OpenMP runtime"
        raise RunError(
            f"LIBSVM cannot be loaded: {error}. It needs {needs}; if that is installed, run "
            "pip install --force-reinstall --no-cache-dir libsvm-official."
        ) from error
    for name, result, arguments in (
        ("svm_train", POINTER(SvmModel), [c_void_p, c_void_p]),
        ("svm_cross_validation", None, [c_void_p, c_void_p, c_int, c_void_p]),
        ("svm_check_parameter", c_char_p, [c_void_p, c_void_p]),
        ("svm_predict_values", c_double, [c_void_p, c_void_p, c_void_p]),
        ("svm_predict_probability", c_double, [c_void_p, c_void_p, c_void_p]),
        ("svm_free_and_destroy_model", None, [c_void_p]),
        ("svm_set_print_string_function", None, [c_void_p]),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


@cache
def libc() -> ctypes.CDLL:
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    library.srand.argtypes = [c_uint]
    return library


def libsvm_version() -> str:
    if sys.platform == "win32":  # where the library exports only its functions
        from importlib.metadata import version

        return version("libsvm-official").rpartition(".")[0]
    return f"{c_int.in_dll(libsvm(), 'libsvm_version').value / 100:.2f}"


def keep_freed_memory(up_to: int = 8 << 20) -> None:
    """Stop glibc from returning LIBSVM's cache and numpy's tiles to the system, only to fault them in again."""
    if hasattr(libc(), "mallopt"):
        fast_bins, trim_threshold, mmap_threshold = 1, -1, -3
        libc().mallopt(fast_bins, 0)  # they would be swept for every column that is allocated
        libc().mallopt(trim_threshold, 1 << 27)
        libc().mallopt(mmap_threshold, up_to)
