"""Which items are on one scale: those joined by a chain of people who answered them, or by anchors."""

import numpy as np
from scipy.sparse import csr_array

from tailorcat.arrays import Bools, Ints
from tailorcat.responses import Answers


def linked_groups(answers: Answers, answered: Bools, anchors: Bools) -> list[Ints]:
    """The places of the answered items in each group, the group with the anchors or else the largest first."""
    if answers.lengths.max() == answered.sum():
        return [np.flatnonzero(answered)]
    from scipy.sparse.csgraph import connected_components

    # The graph's points are the items, the persons, and one more person who stands for the anchors' scale.
    targets = np.concatenate((answers.items, np.flatnonzero(anchors)), dtype=np.int32)
    starts = np.concatenate((np.zeros(answers.n_items, int), answers.offsets, [len(targets)]), dtype=np.int32)
    graph = csr_array((np.ones(len(targets)), targets, starts), shape=(len(starts) - 1,) * 2)
    labels = connected_components(graph, directed=False)[1]
    places = np.flatnonzero(answered)
    places = places[np.argsort(labels[places], kind="stable")]
    groups = np.split(places, np.flatnonzero(np.diff(labels[places])) + 1)
    return sorted(groups, key=lambda group: (labels[group[0]] != labels[-1], -len(group)))
