"""Shuffled labels for --permutations. A shuffle keeps all that the real labels share with the splits.

Above all it keeps the baseline. If it changed the class shares or the target's spread, its score would differ from
the real one for that reason alone, and noise would look significant.
"""

import numpy as np

from svmcv.data.dataset import Floats, Ints, first_seen_codes

_FEWEST_EXCHANGING = 6  # groups


def shuffled_within(labels: Floats, blocks: list[Ints], random: "np.random.RandomState") -> Floats:
    """Each block of rows exchanges its labels among itself."""
    shuffled = labels.copy()
    for rows in blocks:
        shuffled[rows] = labels[random.permutation(rows)]
    return shuffled


def shuffled_by_group(
    labels: Floats, rows: Ints, groups: Ints, random: "np.random.RandomState", *, quantities: bool = False
) -> Floats:
    """Groups with mixed labels, such as sites, shuffle their own. Then groups of about one size exchange labels.

    With classes, those are the groups that have one label, such as patients. With `quantities`, all groups exchange
    their means, which would else survive every shuffle.
    """
    codes = first_seen_codes(groups[rows])
    sizes = np.bincount(codes)
    members = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
    firsts = labels[[group[0] for group in members]]
    is_mixed = np.bincount(codes, labels[rows] != firsts[codes]) > 0
    shuffled = shuffled_within(labels, [members[code] for code in np.flatnonzero(is_mixed)], random)
    if quantities:
        means = np.bincount(codes, labels[rows]) / sizes
        own, taken = means[codes], means[_partners(sizes, random)][codes]
        shuffled[rows] += own.mean() + (taken - taken.mean()) * own.std() / (taken.std() or 1) - own
    elif len(pure := np.flatnonzero(~is_mixed)):
        # The labels are dealt out row by row, so each class keeps its number of rows. Where the partners' sizes
        # differ, a group at the end of a class gets two labels.
        givers = np.argsort(firsts[pure], kind="stable")
        takers = _partners(sizes[pure], random)[givers]
        dealt = np.repeat(firsts[pure[givers]], sizes[pure[givers]])
        shuffled[np.concatenate([members[code] for code in pure[takers]])] = dealt
    return shuffled


def _partners(sizes: Ints, random: "np.random.RandomState") -> Ints:
    """A random permutation of the groups, within classes of size. A class with few groups takes in the next sizes."""
    ascending = np.argsort(sizes, kind="stable")
    cuts = [0]
    for change in (1 + np.flatnonzero(np.diff(sizes[ascending]))).tolist():
        if min(change - cuts[-1], len(sizes) - change) >= _FEWEST_EXCHANGING:
            cuts.append(change)
    partners = np.empty(len(sizes), np.int64)
    partners[ascending] = np.concatenate([random.permutation(alike) for alike in np.split(ascending, cuts[1:])])
    return partners
