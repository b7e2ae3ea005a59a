"""Small files, read by svmcv and, independently, by plain Python."""

import random
from itertools import pairwise
from pathlib import Path

import numpy as np

from svmcv.data.schema import Schema
from svmcv.formats.rows import read_new_rows, read_rows
from svmcv.formats.source import Source
from svmcv.formats.svmlight.parser import Parser

MEMORY = 1 << 30


def rows_of(*blocks):
    """(label, [(index, value), ...]) for each row of these datasets."""
    rows = []
    for block in blocks:
        entries = list(zip(block.indices.tolist(), block.values.tolist(), strict=True))
        places = pairwise(block.starts.tolist())
        rows += [(label, entries[a:b]) for label, (a, b) in zip(block.labels.tolist(), places, strict=True)]
    return rows


def parse(*chunks, **options):
    return rows_of(*Parser("data.txt", **options).parse(chunks))


def plain_rows(text):
    """The same for clean text, with nothing of svmcv's."""
    return [
        (float(label), [(int(index), float(value)) for index, value in (entry.split(":") for entry in entries)])
        for label, *entries in map(str.split, text.splitlines())
    ]


def text_of(rows):
    return "".join(f"{label:.17g}{''.join(f' {i}:{value!r}' for i, value in entries)}\n" for label, entries in rows)


def shifted(text, by):
    return text_of((label, [(i + by, value) for i, value in entries]) for label, entries in plain_rows(text))


def unlabelled(text):
    return "".join(line.split(maxsplit=1)[1] for line in text.splitlines(keepends=True))


def random_rows(count, features, filled, seed=0, classes=2):
    """Rows with `filled` of the features each, whose values lean with the label."""
    draw = random.Random(seed)

    def entries(label):
        indices = sorted(draw.sample(range(1, features + 1), filled))
        return [(i, round(draw.gauss(0.3 * (i % classes == label), 0.5), 4)) for i in indices]

    return [(row % classes + 1, entries(row % classes)) for row in range(count)]


def kernel_text(rows, training):
    """A linear kernel between these rows and the training rows, in the form of -t 4."""

    def products(entries):
        return [sum(value * dict(other).get(i, 0) for i, value in entries) for _, other in training]

    return text_of((label, list(enumerate([n, *products(entries)]))) for n, (label, entries) in enumerate(rows, 1))


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(path):
    from sklearn.datasets import load_svmlight_file

    x, y = load_svmlight_file(str(path))
    return x.toarray(), y


def write_rows(path, x, y, qids=None):
    with open(path, "w") as file:
        for number, (row, label) in enumerate(zip(np.asarray(x).tolist(), np.asarray(y).tolist(), strict=True)):
            qid = [] if qids is None else [f"qid:{qids[number]}"]
            print(label, *qid, *(f"{i}:{value!r}" for i, value in enumerate(row, 1) if value), file=file)
    return Path(path)


def blobs(sizes, labels=(1, -1), apart=1.0, seed=0):
    """Shuffled rows of Gaussian classes, whose centres are `apart` on each of three features."""
    random = np.random.default_rng(seed)
    classes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return random.normal(size=(len(classes), 3)) + apart * classes[:, None], np.array(labels)[classes]


def noise_file(folder, sizes, seed, features=60, copies=1):
    """Rows whose features say nothing about their labels 1, 2, ... Each two neighbours share a qid."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(np.arange(1, len(sizes) + 1), sizes))
    x = random.random((len(y), features)).round(3)
    rows = np.repeat(np.arange(len(y)), copies)
    return write_rows(folder / f"noise-{seed}", x[rows], y[rows], np.arange(len(rows)) // 2)


def read_dataset(path, memory=MEMORY):
    return read_rows(Source(str(path)), memory)


def read_blocks(path, memory=MEMORY):
    return read_new_rows(Source(str(path)), Schema(), memory)
