"""LIBSVM's own programs and binding, as oracles for files."""

import subprocess

from libsvm import svmutil

from tests.samples import plain_rows


def program(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True, timeout=120).stdout


def svm_predict(data, model, *options):
    """The predictions' text, and the lines with the score."""
    output = model.with_name("svm-predict.out")
    score = program("svm-predict", *options, data, model, output)
    return output.read_text(), score


def binding_train(data, options, model):
    labels, rows = svmutil.svm_read_problem(str(data))
    svmutil.svm_save_model(str(model), svmutil.svm_train(labels, rows, f"{options} -q"))
    return model


def binding_predict(data, model, options=""):
    """The predictions, and the decision values or (with -b 1) probabilities."""
    labels, rows = zip(*((label, dict(entries)) for label, entries in plain_rows(data.read_text())), strict=True)
    predictions, _, details = svmutil.svm_predict(labels, rows, svmutil.svm_load_model(str(model)), f"{options} -q")
    return predictions, details


def numbers(text):
    return [float(word) for word in text.split() if word != "labels"]
