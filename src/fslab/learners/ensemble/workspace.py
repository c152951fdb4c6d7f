"""A tree while it grows. The arrays are made once, and serve one tree after another."""

from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX
from fslab.learners.ensemble import bitset
from fslab.learners.ensemble.binning import MAX_BINS, Bins

#: No limit on the depth, or on the number of leaves or columns.
UNLIMITED = 2**31 - 1
#: The leaves' histograms are kept only if they have at most this many bins in all.
_MAX_KEPT_BINS = 2**25

NODE = np.dtype(
    [
        ("start", INDEX),  # its rows are ``rows[start:stop]``
        ("stop", INDEX),
        ("depth", INDEX),
        ("child", INDEX),  # the left one, which the right one follows; 0 in a leaf
        ("histograms", INDEX),  # its row of ``GrowingTree.kept``
        ("total", np.int64),  # the sum of its rows' packed words
        # Its best split:
        ("gain", float),
        ("left_total", np.int64),
        ("column", INDEX),  # -1 if it has none
        ("n_left_bins", INDEX),  # of a numeric column
        ("missing_left", bool),
    ],
    align=True,
)
STATE = np.dtype(
    [
        ("n_nodes", np.int64),
        ("n_searched", np.int64),  # later nodes are new
        ("n_open", np.int64),
        ("n_columns", np.int64),
        ("random", np.uint64),
        ("value_scale", float),  # these three are what ``histogram.pack`` returned
        ("weight_scale", float),
        ("chance_gain", float),
    ]
)


class Rules(NamedTuple):
    """How a tree is grown. With a limit on its leaves, the best one is always split first."""

    max_depth: int = UNLIMITED
    max_leaves: int = UNLIMITED
    #: The columns that a node draws at random; with 0 it tries them all, and the first wins a tie.
    n_drawn: int = 0
    min_weight: float = 0.0
    #: A leaf also needs the weight of this many of its parent's average rows.
    min_rows: float = 0.0
    l2: float = 0.0
    shrinkage: float = 1.0
    entropy: bool = False


class SearchBuffers(NamedTuple):
    """Room for the search of one node."""

    words: np.ndarray  #: its rows' packed words
    slots: np.ndarray  #: its rows' classes, numbered among those that it has
    slot_of: np.ndarray
    class_totals: np.ndarray
    left: np.ndarray
    histogram: np.ndarray  #: one column's, and all zeros between columns
    occupied: np.ndarray
    order: np.ndarray
    keys: np.ndarray
    prefixes: np.ndarray


class GrowingTree(NamedTuple):
    state: np.ndarray  #: one ``STATE``
    nodes: np.ndarray
    left_bins: np.ndarray  #: for each node that splits a nominal column, the bins that go left
    open_nodes: np.ndarray  #: the leaves that have a split
    rows: np.ndarray  #: the training rows, in the order of the leaves and rising within each
    spare_rows: np.ndarray
    packed: np.ndarray
    columns: np.ndarray
    kept: np.ndarray  #: each leaf's histograms, for subtraction; empty if that does not pay
    starts: np.ndarray  #: where each column's histogram begins in a row of ``kept``
    scratch: SearchBuffers

    @classmethod
    def of(
        cls, bins: Bins, n_rows: int, columns: np.ndarray, n_classes: int, rules: Rules
    ) -> GrowingTree:
        """Room for trees on that many rows, and on the columns or some of them."""
        n_leaves, n_slots = min(n_rows, rules.max_leaves), max(n_classes, 1)
        n_bins = int(bins.n_bins[columns].sum()) + len(columns)
        # Subtracting costs a step for each bin, and saves one for each row and column.
        subtracts = not (rules.n_drawn or n_classes) and n_rows * len(columns) > 2 * n_bins
        n_kept = n_leaves * (subtracts and n_leaves * n_bins <= _MAX_KEPT_BINS)
        scratch = SearchBuffers(
            np.empty(n_rows, np.int64),
            np.empty(n_rows, np.uint32),
            np.zeros(n_slots, np.int64),
            np.empty(n_slots, np.int64),
            np.empty(n_slots, np.int64),
            np.zeros((MAX_BINS + 1) * n_slots, np.int64),
            np.zeros(bitset.N_WORDS, np.uint64),
            np.empty(MAX_BINS + 3, np.uint32),
            np.empty(MAX_BINS + 1),
            np.empty(MAX_BINS, np.int64),
        )
        return cls(
            np.zeros(1, STATE),
            np.empty(2 * n_leaves, NODE),
            np.empty((2 * n_leaves, bitset.N_WORDS), np.uint64),
            np.empty(n_leaves, INDEX),
            np.empty(n_rows, np.uint32),
            np.empty(n_rows, np.uint32),
            np.empty(bins.codes.shape[1], np.int64),
            np.empty(len(columns), INDEX),
            np.empty((n_kept, n_bins), np.int64),
            np.zeros(len(columns) + 1, np.int64),
            scratch,
        )
