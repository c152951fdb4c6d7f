"""How C4.5 chooses a node's test: the best gain ratio among tests of at least average gain.

Entropies here are in bits and multiplied by the weight of their rows.
"""

import numpy as np

from fslab.data.table import Arrays
from fslab.kernels.entropy import EPSILON, term, xlgx
from fslab.kernels.hashing import extend_hash
from fslab.kernels.jit import inline_kernel
from fslab.learners.trees.workspace import NEVER, Record, Scratch, Workspace

#: A numeric cut must leave on each side a tenth of the weight a class, but never more than this.
_MOST_REQUIRED = 25.0

#: A gain that falls short of the average by less than this still competes.
_NEARLY_AVERAGE = 1e-3


@inline_kernel
def may_split(record: Record, min_leaf: float) -> bool:
    """Whether a node is impure, and heavy enough for two leaves."""
    return record.errors >= EPSILON and record.weight > 2 * min_leaf - EPSILON


@inline_kernel
def rate_columns(work: Workspace, scratch: Scratch, node: int, candidates: np.ndarray) -> None:
    """Find the gain and gain ratio of some candidates at a node."""
    record, memo, min_leaf = work.nodes[node], work.memo, work.state[0].min_leaf
    for candidate in candidates:
        candidate.gain = np.nan
        if candidate.spent_at < record.depth:
            continue
        key = extend_hash(record.path, candidate.column)
        place = key & np.uint64(len(memo) - 1)
        if len(memo) and memo[place].key == key:
            _copy_rating(memo[place], candidate)
        else:
            rows = work.lists[candidate.list][record.start : record.stop]
            if candidate.list:
                _rate_numeric(work, scratch, node, candidate, rows, min_leaf)
            else:
                _rate_nominal(work, scratch, node, candidate, rows, min_leaf)
            if len(memo):
                memo[place].key = key
                _copy_rating(candidate, memo[place])
        spent = not candidate.list and np.isnan(candidate.gain)
        candidate.spent_at = record.depth if spent else NEVER


@inline_kernel
def choose_test(work: Workspace, node: int) -> bool:
    """Give a node the best of the rated tests, if any is worth making."""
    candidates = work.candidates[: work.state[0].n_candidates]
    total, n_averaged = 0.0, 0
    for candidate in candidates:
        if candidate.averaged and not np.isnan(candidate.gain):
            total += candidate.gain
            n_averaged += 1
    if n_averaged == 0:
        return False

    best, best_ratio, least_gain = 0, 0.0, total / n_averaged - _NEARLY_AVERAGE
    for at in range(len(candidates)):
        if candidates[at].gain >= least_gain and candidates[at].ratio > best_ratio + EPSILON:
            best, best_ratio = at, candidates[at].ratio
    if best_ratio == 0:
        return False

    chosen = candidates[best]
    work.tree.column[node] = chosen.column
    if chosen.list:
        work.tree.threshold[node] = _training_value_below(work.data, chosen.column, chosen.middle)
    else:
        chosen.spent_at = work.nodes[node].depth
    return True


@inline_kernel
def _copy_rating(source: Record, target: Record) -> None:
    target.gain, target.ratio, target.middle = source.gain, source.ratio, source.middle


@inline_kernel
def _rate_nominal(
    work: Workspace,
    scratch: Scratch,
    node: int,
    candidate: Record,
    rows: np.ndarray,
    min_leaf: float,
) -> None:
    """Rate the test with a branch for each value. Two branches must weigh ``min_leaf``."""
    data, tally, terms = work.data, scratch.tally, work.terms
    weight, whole = work.nodes[node].weight, work.nodes[node].whole
    values, n_levels = data.values[candidate.column], data.n_levels[candidate.column]
    for row in rows:
        tally[nominal_branch(values[row], n_levels), data.y[row]] += work.weights[row]

    missing = class_terms = 0.0
    for c in range(data.n_classes):
        missing += tally[n_levels, c]
        class_terms += term(terms, whole, work.tree.counts[node, c] - tally[n_levels, c])
        tally[n_levels, c] = 0.0

    branch_terms = cell_terms = 0.0
    n_heavy = 0
    # Where values outnumber rows, the rows say which parts of the tally are in use.
    for i in range(min(n_levels, len(rows))):
        branch = (
            np.uint64(i) if n_levels <= len(rows) else nominal_branch(values[rows[i]], n_levels)
        )
        branch_weight = 0.0
        for c in range(data.n_classes):
            branch_weight += tally[branch, c]
            cell_terms += term(terms, whole, tally[branch, c])
            tally[branch, c] = 0.0
        branch_terms += term(terms, whole, branch_weight)
        n_heavy += branch_weight > min_leaf - EPSILON

    if n_heavy >= 2:
        gain = term(terms, whole, weight - missing) - class_terms - (branch_terms - cell_terms)
        split_information = term(terms, whole, weight) - branch_terms - xlgx(missing)
        candidate.gain, candidate.ratio = gain / weight, gain / split_information


@inline_kernel
def nominal_branch(value: float, n_levels: int) -> np.uint64:
    """A value's code, or ``n_levels`` if it is missing."""
    return np.uint64(np.int64(value if value < n_levels else n_levels))


@inline_kernel
def _rate_numeric(
    work: Workspace,
    scratch: Scratch,
    node: int,
    candidate: Record,
    rows: np.ndarray,
    min_leaf: float,
) -> None:
    """Rate the cut of highest gain, which pays for being picked from among all the cuts."""
    y, weights, terms, present = work.data.y, work.weights, work.terms, scratch.present
    weight, whole = work.nodes[node].weight, work.nodes[node].whole
    column, values, gap = work.data.values[candidate.column], scratch.values, candidate.gap
    known, low, labels = scratch.sides[0], scratch.sides[1], scratch.buffer
    # In a loop of their own, the cache misses of a large table overlap.
    for i in range(len(rows)):
        values[i], labels[i] = column[rows[i]], y[rows[i]]
    values[len(rows)] = np.nan

    for c in range(len(known)):
        known[c], low[c] = work.tree.counts[node, c], 0.0
    n_known, missing = len(rows), 0.0
    while n_known and np.isnan(values[n_known - 1]):
        n_known -= 1
        known[labels[n_known]] -= weights[rows[n_known]]
        missing += weights[rows[n_known]]
    if n_known < 2:
        return
    total = weight - missing
    before, n_present = term(terms, whole, total), 0
    for c in range(len(known)):
        before -= term(terms, whole, known[c])
        present[n_present] = c
        n_present += known[c] >= EPSILON

    required = max(min_leaf, min(0.1 * total / len(known), _MOST_REQUIRED)) - EPSILON
    most_below, margin = total - required, EPSILON * weight
    least, best, best_below, n_cuts, below = before, 0, 0.0, 0, 0.0
    after_cut = False
    for i in range(1, n_known):
        last, this = np.uint64(i - 1), np.uint64(i)
        moved = weights[rows[last]]
        low[labels[last]] += moved
        below += moved
        if values[last] + gap >= values[this] or below < required:
            after_cut = False
            continue
        if below > most_below:
            break
        n_cuts += 1
        # Between two other cuts, and rows of one class, a cut is never best (Fayyad and Irani).
        if (
            after_cut
            and labels[this] == labels[last]
            and below + weights[rows[this]] <= most_below
            and values[this] + gap < values[np.uint64(i + 1)]
        ):
            continue
        after_cut = True
        after = term(terms, whole, below) + term(terms, whole, total - below)
        for c in present[:n_present]:
            after -= term(terms, whole, low[c]) + term(terms, whole, known[c] - low[c])
        if after < least - margin:
            least, best, best_below = after, i, below

    gain = before - least - np.log2(n_cuts) if best else 0.0
    if gain >= margin:
        split_information = xlgx(weight) - xlgx(best_below) - xlgx(total - best_below)
        candidate.gain, candidate.ratio = gain / weight, gain / (split_information - xlgx(missing))
        lower, upper = values[best - 1], values[best]
        # A value that is halfway but for rounding counts as halfway.
        middle = lower / 2 + upper / 2 + gap / 10
        candidate.middle = middle if lower <= middle < upper else lower


@inline_kernel
def _training_value_below(data: Arrays, column: int, limit: float) -> float:
    """The largest value of a column among all training rows that does not exceed the limit."""
    order, values = data.order[column], data.values[column]
    low, high = 0, len(order)
    while high - low > 1:
        middle = (low + high) // 2
        if values[order[middle]] <= limit:
            low = middle
        else:
            high = middle
    while data.weights[order[low]] == 0:
        low -= 1
    return values[order[low]]
