"""Shuffled labels for --permutations. A shuffle keeps all that the real labels share with the splits."""

import numpy as np

from svmcv.data.dataset import Floats, Ints, first_seen_codes


def shuffled_within(labels: Floats, blocks: list[Ints], random: "np.random.RandomState") -> Floats:
    """Each block of rows exchanges its labels among itself."""
    shuffled = labels.copy()
    for rows in blocks:
        shuffled[rows] = labels[random.permutation(rows)]
    return shuffled


def shuffled_by_group(
    labels: Floats, rows: Ints, groups: Ints, random: "np.random.RandomState", *, quantities: bool = False
) -> Floats:
    """Groups with one label, such as patients, exchange it as wholes. Others, such as sites, shuffle their own.

    Where the labels are `quantities`, those others also exchange their means, which would else survive every shuffle.
    """
    codes = first_seen_codes(groups[rows])
    members = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    own = labels[[group[0] for group in members]]
    is_mixed = np.bincount(codes, labels[rows] != own[codes]) > 0
    shuffled = shuffled_within(labels, [members[code] for code in np.flatnonzero(is_mixed)], random)
    if quantities:
        means = np.where(is_mixed, np.bincount(codes, labels[rows]) / np.bincount(codes), own)
        shuffled[rows] = (shuffled[rows] - means[codes]) + random.permutation(means)[codes]
        return shuffled
    own[~is_mixed] = random.permutation(own[~is_mixed])
    pure = ~is_mixed[codes]
    shuffled[rows[pure]] = own[codes[pure]]
    return shuffled
