"""C4.5's pruning by pessimistic estimates of error, with subtree raising."""

import numpy as np

from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import inline_kernel
from fslab.learners.trees.branching import branch_out, step
from fslab.learners.trees.tree import LEAF, NONE
from fslab.learners.trees.workspace import ADD, RECOUNT, Record, Workspace, copy_test, make_leaf

#: The smaller tree is preferred even if it is expected to make this many more errors.
_ALLOWANCE = 0.1

#: A subtree that saves fewer training errors than this is collapsed.
_LEAST_SAVING = 1e-3


@inline_kernel
def leaf_estimate(record: Record, state: Record) -> float:
    """The upper confidence limit of the errors that a node would make as a leaf."""
    n, errors = record.weight, record.errors
    if n < EPSILON:
        return 0.0
    if errors >= 1:
        return _normal_limit(n, errors, state.z)
    faultless = n * (1 - np.exp(state.log_confidence / n))
    if errors == 0:
        return faultless
    return faultless + errors * (_normal_limit(n, 1.0, state.z) - faultless)


@inline_kernel
def _normal_limit(n: float, errors: float, z: float) -> float:
    """Wilson's upper limit with a continuity correction, as a number of errors among ``n``."""
    corrected = errors + 0.5
    if corrected >= n:
        return max(n, errors)
    spread = z * np.sqrt(corrected * (1 - corrected / n) + z * z / 4)
    return (corrected + z * z / 2 + spread) * n / (n + z * z)


@inline_kernel
def settle_leaf(work: Workspace, node: int) -> None:
    """Make a node a leaf, and free the nodes below it, which are the newest."""
    if work.tree.n_children[node]:
        work.state[0].n_nodes = work.tree.first_child[node]
    make_leaf(work.tree, node)
    record = work.nodes[node]
    record.estimate, record.divides_rows = leaf_estimate(record, work.state[0]), False


@inline_kernel
def sum_children(work: Workspace, node: int) -> int:
    """Add up the estimates of a node's finished children, and return the last one visited."""
    record = work.nodes[node]
    record.estimate, record.divides_rows = 0.0, record.n_missing > 0
    last = child = record.first_visited
    while child != NONE:
        record.estimate += work.nodes[child].estimate
        record.divides_rows |= work.nodes[child].divides_rows
        last, child = child, work.nodes[child].next_visited
    return last


@inline_kernel
def as_good(smaller: float, larger: float) -> bool:
    """Whether a smaller tree's estimate justifies putting it in the place of a larger."""
    return smaller < larger + _ALLOWANCE + EPSILON


@inline_kernel
def collapse(work: Workspace, node: int) -> bool:
    """Make a leaf of a node if its subtree, as grown, fits the training rows no better."""
    record, first = work.nodes[node], work.tree.first_child[node]
    record.grown_errors = 0.0
    for child in range(first, first + work.tree.n_children[node]):
        record.grown_errors += work.nodes[child].grown_errors
    useless = record.grown_errors >= record.errors - _LEAST_SAVING
    if useless:
        settle_leaf(work, node)
    return useless


@inline_kernel
def prune(work: Workspace, node: int) -> bool:
    """Keep a node whose children are pruned, or replace it by a leaf or its heaviest child.

    Returns whether that child was raised. The subtree must then be counted and pruned again.
    """
    record, heaviest = work.nodes[node], sum_children(work, node)
    as_leaf = as_raised = leaf_estimate(record, work.state[0])
    if work.tree.column[heaviest] != LEAF:
        as_raised = _raised_estimate(work, node, heaviest)
    if as_good(as_leaf, record.estimate) and as_good(as_leaf, as_raised):
        settle_leaf(work, node)
    elif as_good(as_raised, record.estimate):
        copy_test(work.tree, heaviest, node)
        record.mode = RECOUNT
        return True
    return False


@inline_kernel
def _raised_estimate(work: Workspace, node: int, heaviest: int) -> float:
    """The estimate of the heaviest child's subtree if it took all of the node's rows.

    A passing copy of the subtree is built. Unless missing values make the shares of the child's
    own rows depend on the newcomers, only the newcomers go through it.
    """
    state, record = work.state[0], work.nodes[node]
    top = state.n_nodes
    state.n_nodes += 1
    copy_test(work.tree, heaviest, top)
    trial = work.nodes[top]
    trial.parent = trial.next_visited = NONE
    trial.start, trial.held_at = record.start, record.held_at
    if record.n_missing or work.nodes[heaviest].divides_rows:
        trial.mode, trial.stop = RECOUNT, record.stop
    else:
        trial.mode, trial.stop = ADD, work.nodes[heaviest].start

    estimate, at, first_visit = 0.0, top, True
    while at != NONE and not state.full:
        descend, each = False, work.nodes[at]
        if first_visit:
            if each.start == each.stop:
                estimate += each.estimate
            elif work.tree.column[at] == LEAF:
                estimate += leaf_estimate(each, state)
            else:
                descend = branch_out(work, at)
        at, first_visit = step(work, at, descend)
    state.n_nodes = top
    return estimate
