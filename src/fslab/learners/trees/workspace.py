"""The memory in which C4.5, PART and BFTree grow trees, allocated once for any number of fits.

A growing node owns one range of positions in every row of ``lists``. Row 0 lists the node's rows
of the table; each later row lists them by rising value of one numeric column, missing values
last. Splitting a node regroups its range stably and in place, so nothing is sorted again.
"""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX, Arrays, Table
from fslab.kernels.entropy import whole_terms
from fslab.kernels.jit import inline_kernel, lean_kernel
from fslab.learners.trees.tree import LEAF, NONE, ROOT, Tree

#: Row numbers and classes are unsigned here, which spares a test for negative indices.
UNSIGNED = np.uint32

#: An element of a record array.
Record = Any

#: A node either chooses its test, or has one and counts its rows afresh, or has both a test and
#: counts, to which its rows are added.
GROW, RECOUNT, ADD = range(3)

#: C4.5 does not cut between values that are closer than this.
_MIN_GAP = 1e-5

#: A nominal column has "many" values if they number this share of the rows.
_MANY_VALUES = 0.3

#: Deeper than any node.
NEVER = np.iinfo(np.int64).max


def _record(**fields: type) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


_NODE = _record(
    parent=np.int64,
    first_visited=np.int64,  # the child that is visited first
    next_visited=np.int64,  # the sibling that is visited after this node
    depth=np.int64,
    start=np.int64,  # the range in ``lists``
    stop=np.int64,
    held_at=np.int64,  # the range in ``held`` of the rows that lack the tested column
    n_missing=np.int64,
    mode=np.int64,
    path=np.uint64,  # a hash of the tests that lead here
    weight=np.float64,
    errors=np.float64,  # the weight outside the majority class
    rank=np.float64,  # siblings are visited by rising rank
    grown_errors=np.float64,  # the subtree's training errors before any pruning
    estimate=np.float64,  # the subtree's pessimistic errors
    whole=np.bool_,  # whether all sums of the rows' weights are in ``terms``
    divides_rows=np.bool_,  # whether a test in the subtree meets missing values
)

_CANDIDATE = _record(
    column=np.int64,
    list=np.int64,  # the column's row of ``lists``; 0 if it is nominal
    spent_at=np.int64,  # the depth of an ancestor below which the column cannot split
    gap=np.float64,  # a cut needs values further apart than this
    averaged=np.bool_,  # whether the column counts towards the average gain
    gain=np.float64,  # of its best test at the present node; NaN if it has no valid test
    ratio=np.float64,
    middle=np.float64,  # halfway between the values on either side of the cut
)

_RATING = _record(key=np.uint64, gain=np.float64, ratio=np.float64, middle=np.float64)

_STATE = _record(
    min_leaf=np.float64,
    log_confidence=np.float64,
    z=np.float64,  # the normal deviate of the confidence
    many_values=np.float64,
    by_entropy=np.bool_,  # whether children are visited by entropy, and not by weight
    n_candidates=np.int64,
    n_nodes=np.int64,
    full=np.bool_,  # whether room ran out, which voids the work
)


class Scratch(NamedTuple):
    """What each thread needs for itself. ``tally`` is all zero between uses."""

    tally: np.ndarray  #: weights by branch and class, with a last branch for missing values
    sides: np.ndarray  #: class weights of the known rows, and of those below a cut
    present: np.ndarray  #: the classes that have rows
    cursors: np.ndarray  #: one position a branch
    buffer: np.ndarray  #: one list, or its classes
    values: np.ndarray  #: the values of one list, and one more

    @classmethod
    def allocate(cls, n_rows: int, n_branches: int, n_classes: int) -> Scratch:
        return cls(
            np.zeros((n_branches, n_classes)),
            np.empty((2, n_classes)),
            np.empty(n_classes, UNSIGNED),
            np.empty(n_branches, UNSIGNED),
            np.empty(n_rows, UNSIGNED),
            np.empty(n_rows + 1),
        )


class Workspace(NamedTuple):
    """A table, its training rows, and a tree in the making."""

    data: Arrays  #: its ``weights`` are those of the training rows, and 0 for the others
    terms: np.ndarray  #: ``k lg k`` for each ``k`` up to the number of training rows
    state: np.ndarray  #: one record, of settings and counters
    candidates: np.ndarray  #: one record for each column of the fit
    tree: Tree
    nodes: np.ndarray  #: one record for each node of ``tree``
    weights: np.ndarray  #: by row of the table, the weight in the present node
    branch_of: np.ndarray  #: by row of the table, the branch at the latest split
    offsets: np.ndarray  #: where each branch of the latest split begins in its node's range
    lists: np.ndarray
    held: np.ndarray  #: a stack of lists, of the rows that lack the ancestors' columns
    held_weights: np.ndarray  #: the undivided weights of the rows in ``held[0]``
    memo: np.ndarray  #: ratings by a hash of path and column, which fits on the same rows share
    scratch: Scratch


class Training:
    """Training rows and settings, which run jobs in workspaces. ``confidence`` is for pruning."""

    def __init__(
        self,
        table: Table,
        rows: np.ndarray,
        min_leaf: float,
        confidence: float = 0.5,
        by_entropy: bool = False,
    ) -> None:
        weights = np.bincount(rows, table.weights[rows], len(table.rows))
        self.data = table.arrays._replace(y=table.y.view(UNSIGNED), weights=weights)
        self.n_rows = int(np.count_nonzero(weights))
        self.terms = whole_terms(self.n_rows)
        self.n_branches = max(2, int(table.n_levels.max())) + 1
        z, many_values = NormalDist().inv_cdf(1 - confidence), _MANY_VALUES * weights.sum()
        settings = min_leaf, np.log(confidence), z, many_values, by_entropy
        self.state = np.array([(*settings, 0, 0, False)], _STATE)

    def scratch(self) -> Scratch:
        return Scratch.allocate(self.n_rows, self.n_branches, self.data.n_classes)

    def fit[T](self, columns: np.ndarray, job: Callable[[Workspace], T]) -> T:
        """Run one fit on the columns."""
        n_numeric = int(np.count_nonzero(self.data.n_levels[columns] == 0))
        return self._run(job, len(columns), n_numeric, 0)

    def fit_subsets(
        self, subsets: Subsets, job: Callable[[Workspace], None], n_memo: int = 0
    ) -> None:
        """Run the fits of a batch, which can remember ``n_memo`` ratings for each other."""
        widest = np.count_nonzero(subsets.base) + np.diff(subsets.edges).max(initial=0)
        self._run(job, widest, widest, n_memo)

    def _run[T](self, job: Callable[[Workspace], T], *sizes: int) -> T:
        """Run a job, and again with more room in the rare case that it runs out."""
        room = 2
        while True:
            result = job(work := self._workspace(room, *sizes))
            if not work.state[0]["full"]:
                return result
            room *= 4

    def _workspace(self, room: int, n_columns: int, n_numeric: int, n_memo: int) -> Workspace:
        """Memory for fits on up to so many columns, which ``room`` multiplies.

        The parts that are sized for the worst case cost nothing until they are written.
        """
        size, n_table_rows = room * (self.n_rows + 32), len(self.data.y)
        column, first_child, n_children, code, sides_start = np.empty((5, size), INDEX)
        threshold, share = np.empty((2, size))
        counts, sides = np.empty((size, self.data.n_classes)), np.zeros(self.n_branches, INDEX)
        return Workspace(
            self.data,
            self.terms,
            self.state.copy(),
            np.empty(n_columns, _CANDIDATE),
            Tree(
                column, threshold, first_child, n_children, code, share, counts, sides_start, sides
            ),
            np.empty(size, _NODE),
            np.empty(n_table_rows),
            np.empty(n_table_rows, UNSIGNED),
            np.zeros(self.n_branches, UNSIGNED),
            np.empty((1 + n_numeric, self.n_rows + 1), UNSIGNED),
            np.empty((1 + n_numeric, size), UNSIGNED),
            np.empty(size),
            np.zeros(n_memo, _RATING),
            self.scratch(),
        )


@lean_kernel
def begin_fit(work: Workspace, columns: np.ndarray) -> None:
    """Make the columns the candidates, and give all training rows their full weight."""
    data, state = work.data, work.state[0]
    n_training = len(work.terms) - 1
    n_lists, any_averaged = 0, False
    for at in range(len(columns)):
        candidate, column = work.candidates[at], columns[at]
        candidate.column, candidate.list = column, 0
        candidate.averaged = data.n_levels[column] == 0 or data.n_levels[column] < state.many_values
        any_averaged |= candidate.averaged
        if data.n_levels[column] == 0:
            n_lists += 1
            candidate.list = n_lists
            # C4.5's fixed gap would forbid every cut in a column of tiny or crowded values.
            candidate.gap = min(_MIN_GAP, 0.1 * _training_range(data, column) / n_training)
    for at in range(len(columns)):
        work.candidates[at].averaged |= not any_averaged
    state.n_candidates = len(columns)
    for row in range(len(data.weights)):
        work.weights[row] = data.weights[row]


@inline_kernel
def _training_range(data: Arrays, column: int) -> float:
    order, values = data.order[column], data.values[column]
    low, high = 0, len(order) - 1
    while high > 0 and (data.weights[order[high]] == 0 or np.isnan(values[order[high]])):
        high -= 1
    while low < high and data.weights[order[low]] == 0:
        low += 1
    return values[order[high]] - values[order[low]] if low < high else 0.0


@lean_kernel
def plant_root(work: Workspace, path: np.uint64) -> None:
    """Start a tree on the rows that have weight. ``path`` is a hash that identifies them."""
    tree, root, weights = work.tree, work.nodes[ROOT], work.weights
    for c in range(work.data.n_classes):
        tree.counts[ROOT, c] = 0.0
    n_rows, whole = 0, True
    for row in range(len(weights)):
        work.lists[0, np.uint64(n_rows)] = row
        n_rows += weights[row] > 0
    for row in work.lists[0][:n_rows]:
        tree.counts[ROOT, work.data.y[row]] += weights[row]
        whole &= weights[row] == np.floor(weights[row])

    for candidate in work.candidates[: work.state[0].n_candidates]:
        candidate.spent_at = NEVER
        if candidate.list:
            out, count = work.lists[candidate.list], np.uint64(0)
            for row in work.data.order[candidate.column]:
                out[count] = row
                count += np.uint64(weights[UNSIGNED(row)] > 0)

    make_leaf(tree, int(ROOT))
    weigh(tree, root, int(ROOT))
    tree.code[ROOT], tree.share[ROOT] = NONE, 1.0
    root.parent = root.next_visited = NONE
    root.depth = root.start = root.held_at = 0
    root.stop, root.mode, root.path = n_rows, GROW, path
    root.whole = whole and root.weight < len(work.terms)
    work.state[0].n_nodes = 1


@inline_kernel
def make_leaf(tree: Tree, node: int) -> None:
    tree.column[node], tree.threshold[node] = LEAF, np.nan
    tree.first_child[node], tree.n_children[node], tree.sides_start[node] = NONE, 0, NONE


@inline_kernel
def copy_test(tree: Tree, source: int, node: int) -> None:
    """Give a node the test and children of another."""
    tree.column[node], tree.threshold[node] = tree.column[source], tree.threshold[source]
    tree.first_child[node] = tree.first_child[source]
    tree.n_children[node], tree.sides_start[node] = tree.n_children[source], NONE


@inline_kernel
def weigh(tree: Tree, record: Record, node: int) -> None:
    """Set the weight and errors in a node's record from its class weights."""
    weight = most = 0.0
    for count in tree.counts[node]:
        weight += count
        most = max(most, count)
    record.weight, record.errors = weight, weight - most
