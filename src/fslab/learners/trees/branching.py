"""Dealing a node's rows to its children, and walking the tree depth first without a stack.

A split node's range holds first the rows that lack its column, and then each child's own rows in
the order of visiting. The former belong to every child in part. They move along the range as the
walk goes, always lying just before the rows of the child that is being visited, so a test with
thousands of branches needs only one copy of them.
"""

import numpy as np

from fslab.kernels.entropy import EPSILON, total_entropy
from fslab.kernels.hashing import extend_hash
from fslab.kernels.jit import inline_kernel
from fslab.learners.trees.splitting import choose_test, may_split, nominal_branch, rate_columns
from fslab.learners.trees.tree import NONE
from fslab.learners.trees.workspace import (
    ADD,
    Record,
    Scratch,
    Workspace,
    copy_test,
    make_leaf,
    weigh,
)

#: The list that holds a node's rows in no particular order.
_UNSORTED = 0


@inline_kernel
def find_test(work: Workspace, node: int) -> bool:
    """Give a growing node its best test, unless it is to be a leaf."""
    if not may_split(work.nodes[node], work.state[0].min_leaf):
        return False
    candidates = work.candidates[: work.state[0].n_candidates]
    merge_missing(work, node, candidates)
    rate_columns(work, work.scratch, node, candidates)
    return choose_test(work, node)


@inline_kernel
def branch_out(work: Workspace, node: int) -> bool:
    """Make the children of a node's test and deal them its rows. False if room ran out.

    If the node had children, the new ones take over their tests and the old ones stay intact.
    Children are visited by rising weight, or by rising entropy with the lightest last.
    """
    tree, record, state = work.tree, work.nodes[node], work.state[0]
    n_branches = _tally_branches(work, node)
    record.n_missing = work.offsets[n_branches]
    most_children = min(n_branches, record.stop - record.start + tree.n_children[node])
    # One more node is kept free, for trying out a subtree.
    state.full |= state.n_nodes + most_children >= len(work.nodes)
    state.full |= record.held_at + record.n_missing > len(work.held_weights)
    if state.full:
        return False

    _make_children(work, node, n_branches)
    first, n_children = tree.first_child[node], tree.n_children[node]
    for child in range(first, first + n_children):
        each = work.nodes[child]
        if not state.by_entropy:
            each.rank = each.weight
        elif each.weight > state.min_leaf - EPSILON:
            each.rank = total_entropy(tree.counts[child]) / each.weight
        else:
            each.rank = np.inf
    order = work.scratch.cursors[:n_children]
    _sort_by_rank(work.nodes, first, order)

    position, record.first_visited = record.n_missing, first + order[0]
    for i in range(n_children):
        child = first + order[i]
        each, size = work.nodes[child], work.nodes[child].stop
        each.next_visited = first + order[i + 1] if i + 1 < n_children else NONE
        each.start = record.start + position - record.n_missing
        each.stop = record.start + position + size
        work.offsets[tree.code[child]] = position
        position += size
    work.offsets[n_branches] = 0

    _deal(work, work.scratch, record, n_branches, int(_UNSORTED))
    for at in range(record.held_at, record.held_at + record.n_missing):
        work.held_weights[at] = work.weights[work.held[_UNSORTED, at]]
    return True


@inline_kernel
def deal_sorted(work: Workspace, scratch: Scratch, node: int, candidates: np.ndarray) -> None:
    """After ``branch_out``, deal the sorted lists of some candidates, if a child will use them."""
    needed, first_child = False, work.tree.first_child[node]
    for child in range(first_child, first_child + work.tree.n_children[node]):
        needed |= may_split(work.nodes[child], work.state[0].min_leaf)
    if needed:
        for candidate in candidates:
            if candidate.list:
                _deal(work, scratch, work.nodes[node], _n_branches(work, node), candidate.list)


@inline_kernel
def merge_missing(work: Workspace, node: int, candidates: np.ndarray) -> None:
    """Complete some candidates' sorted lists with the rows that lack the parent's column."""
    record = work.nodes[node]
    if record.parent == NONE or work.nodes[record.parent].n_missing == 0:
        return
    parent = work.nodes[record.parent]
    for candidate in candidates:
        if candidate.list:
            rows = work.lists[candidate.list][record.start : record.stop]
            values = work.data.values[candidate.column]
            out, own = 0, parent.n_missing
            for row in work.held[candidate.list][parent.held_at : record.held_at]:
                limit = np.inf if np.isnan(values[row]) else values[row]
                while own < len(rows) and values[rows[own]] <= limit:
                    rows[out] = rows[own]
                    out, own = out + 1, own + 1
                rows[out] = row
                out += 1


@inline_kernel
def step(work: Workspace, node: int, descend: bool) -> tuple[int, bool]:
    """Go to a node's first child, or else to its next sibling, or else back to its parent.

    Returns that node, which is ``NONE`` above the root, and whether this is its first visit.
    """
    record = work.nodes[node]
    parent = node if descend else record.parent
    following = record.first_visited if descend else record.next_visited
    if parent == NONE:
        return parent, False
    held_at, n_missing = work.nodes[parent].held_at, work.nodes[parent].n_missing
    if n_missing:
        missing = work.held[_UNSORTED][held_at : held_at + n_missing]
        if not descend:
            rows, n_own = work.lists[_UNSORTED][record.start : record.stop], 0
            values = work.data.values[work.tree.column[parent]]
            for row in rows:
                rows[n_own] = row
                n_own += not np.isnan(values[row])
            for i in range(n_missing):
                rows[n_own + i] = missing[i]
        share = 1.0 if following == NONE else work.tree.share[following]
        for i in range(n_missing):
            work.weights[missing[i]] = work.held_weights[held_at + i] * share
    return (parent, False) if following == NONE else (following, True)


@inline_kernel
def _n_branches(work: Workspace, node: int) -> int:
    n_levels = work.data.n_levels[work.tree.column[node]]
    return n_levels if n_levels and work.tree.sides_start[node] == NONE else 2


@inline_kernel
def _tally_branches(work: Workspace, node: int) -> int:
    """Note each row's branch, and add up the branches' class weights and, in ``offsets``, rows."""
    record, sizes = work.nodes[node], work.offsets
    values, threshold = work.data.values[work.tree.column[node]], work.tree.threshold[node]
    n_branches, nominal = _n_branches(work, node), np.isnan(threshold)
    sides_start = work.tree.sides_start[node]
    for branch in range(n_branches + 1):
        sizes[branch] = 0
    for row in work.lists[_UNSORTED][record.start : record.stop]:
        if not nominal:
            taken = np.uint64((values[row] > threshold) + 2 * np.isnan(values[row]))
        elif sides_start == NONE:
            taken = nominal_branch(values[row], n_branches)
        elif np.isnan(values[row]):
            taken = np.uint64(n_branches)
        else:
            taken = np.uint64(work.tree.sides[sides_start + int(values[row])])
        work.branch_of[row] = taken
        work.scratch.tally[taken, work.data.y[row]] += work.weights[row]
        sizes[taken] += 1
    return n_branches


@inline_kernel
def _make_children(work: Workspace, node: int, n_branches: int) -> None:
    """Turn the tally into nodes, and clear it. Each child's ``stop`` is its number of own rows."""
    tree, record, tally = work.tree, work.nodes[node], work.scratch.tally
    old = tree.first_child[node]
    old_stop = old + tree.n_children[node]
    first = child = work.state[0].n_nodes
    known, path = 0.0, extend_hash(record.path, tree.column[node])
    for branch in range(n_branches):
        inherits = old < old_stop and tree.code[old] == branch
        if not inherits and work.offsets[branch] == 0:
            continue
        each, weight = work.nodes[child], 0.0
        for c in range(work.data.n_classes):
            kept = tree.counts[old, c] if inherits and record.mode == ADD else 0.0
            tree.counts[child, c], tally[branch, c] = kept + tally[branch, c], 0.0
            weight += tree.counts[child, c]
        if inherits:
            copy_test(tree, old, child)
            each.estimate = work.nodes[old].estimate
            old += 1
        else:
            make_leaf(tree, child)
        tree.code[child], tree.share[child] = branch, weight
        each.parent, each.depth, each.mode = node, record.depth + 1, record.mode
        each.stop, each.held_at = work.offsets[branch], record.held_at + record.n_missing
        each.path, each.whole = extend_hash(path, branch), record.whole and not record.n_missing
        known += weight
        child += 1
    tree.first_child[node], tree.n_children[node] = first, child - first
    work.state[0].n_nodes = child

    for made in range(first, child):
        tree.share[made] /= known
        if record.n_missing:
            for c in range(work.data.n_classes):
                tree.counts[made, c] += tree.share[made] * tally[n_branches, c]
        weigh(tree, work.nodes[made], made)
    for c in range(work.data.n_classes):
        tally[n_branches, c] = 0.0


@inline_kernel
def _sort_by_rank(nodes: np.ndarray, first: int, order: np.ndarray) -> None:
    """Order siblings by Shell's sort. A later one goes first only if clearly lower in rank."""
    for i in range(len(order)):
        order[i] = i
    stride = len(order)
    while stride > 1:
        stride = (stride + 1) // 3
        for i in range(stride, len(order)):
            moving, rank, at = order[i], nodes[first + order[i]].rank, i
            while at >= stride:
                other = order[at - stride]
                margin = -EPSILON if other < moving else EPSILON
                other_rank = nodes[first + other].rank
                if not rank < other_rank + margin:
                    break
                order[at] = other
                at -= stride
            order[at] = moving


@inline_kernel
def _deal(work: Workspace, scratch: Scratch, record: Record, n_branches: int, which: int) -> None:
    """Group a node's part of one list by branch, stably, and hold a copy of the missing rows."""
    rows, buffer = work.lists[which][record.start : record.stop], scratch.buffer
    if n_branches == 2 and record.n_missing == 0:
        # The commonest case needs no cursors in memory, and moves only one branch out and back.
        leading = np.uint32(work.offsets[0] > 0)
        n_kept = n_moved = np.uint64(0)
        for row in rows:
            rows[n_kept] = buffer[n_moved] = row
            moves = np.uint64(work.branch_of[row] ^ leading)
            n_kept, n_moved = n_kept + np.uint64(1) - moves, n_moved + moves
        for i in range(n_moved):
            rows[n_kept + i] = buffer[i]
        return
    cursors = scratch.cursors
    for branch in range(n_branches + 1):
        cursors[branch] = work.offsets[branch]
    for row in rows:
        taken = work.branch_of[row]
        buffer[cursors[taken]] = row
        cursors[taken] += 1
    for at in range(len(rows)):
        rows[at] = buffer[at]
    for at in range(record.n_missing):
        work.held[which, record.held_at + at] = buffer[at]
