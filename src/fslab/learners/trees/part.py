"""Frank and Witten's PART: a decision list, each rule of which is a leaf of a partial C4.5 tree."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import Table
from fslab.kernels.entropy import EPSILON
from fslab.kernels.hashing import extend_hash
from fslab.kernels.jit import inline_kernel, kernel, lean_kernel
from fslab.learners.prediction import Prediction, decide
from fslab.learners.readable import ReadableLearner, Rule, rule_for
from fslab.learners.trees.base import among, either_side
from fslab.learners.trees.branching import branch_out, deal_sorted, find_test, step
from fslab.learners.trees.pessimistic import PessimisticLearner
from fslab.learners.trees.pruning import as_good, leaf_estimate, settle_leaf, sum_children
from fslab.learners.trees.tree import LEAF, NONE, ROOT
from fslab.learners.trees.workspace import Training, Workspace, begin_fit, plant_root

#: A long fit leaves its kernel after so many rules, which lets Ctrl-C through.
_RULES_AT_A_TIME = 16
_FIRST_RULE = 0

#: Huge weights let rules wear down rows with missing values by slivers, almost without end. The
#: list is closed at this many rules a training row, which weights of 1 can never reach.
_MOST_RULES_A_ROW = 10


class DecisionList(NamedTuple):
    """Rules in order. Rule ``r`` has the conditions from ``edges[r]`` up to ``edges[r + 1]``.

    A condition is ``above < value <= up_to``; for a nominal column ``up_to`` is the value's code.
    """

    edges: np.ndarray
    counts: np.ndarray  #: the training weight in each class, of shape (rules, classes)
    column: np.ndarray
    above: np.ndarray
    up_to: np.ndarray
    share: np.ndarray  #: the part of a row that passes if it lacks the column

    @classmethod
    def blank(cls, work: Workspace) -> DecisionList:
        """As much room for rules and conditions as the workspace has for nodes."""
        size = len(work.nodes)
        edges, column = np.zeros(size + 1, np.int64), np.empty(size, np.int64)
        return cls(edges, np.empty_like(work.tree.counts), column, *np.empty((3, size)))


class PART(ReadableLearner, PessimisticLearner):
    """A decision list from partial C4.5 trees.

    A tree is grown and pruned only until some subtree survives. The path to its heaviest leaf
    becomes a rule, the rows that it covers are removed, and the rest get a new tree.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of the error estimates, at most 0.5. A lower one prunes more.
    min_leaf : int, default=2
        The weight of rows that a rule, and at least two branches of a test, must have. Row
        weights count as numbers of rows, so they should not be scaled to sum to 1.
    max_rows : int or None, default=200_000
        Learn from a stratified sample of this size. Time grows with rows times rules, and noise
        gives a taller table ever more rules.

    Attributes
    ----------
    model_ : DecisionList
    rules_ : DataFrame
        One row a rule, in the order in which they apply.

    References
    ----------
    E. Frank and I. H. Witten, "Generating accurate rule sets without global optimization",
    ICML, 1998.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import PART
    >>> print(PART().fit(*load("weather-nominal")))
    outlook = overcast: yes (4/0)
    humidity = high: no (5/1)
    otherwise: yes (5/1)
    """

    model_: DecisionList
    _by_entropy = True

    def __init__(
        self, confidence: float = 0.25, min_leaf: int = 2, max_rows: int | None = 200_000
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.max_rows = max_rows

    def _training(self, table: Table, rows: np.ndarray) -> Training:
        return super()._training(table, self._at_most(self.max_rows, table, rows))

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> DecisionList:
        def learn(work: Workspace) -> DecisionList:
            rules, n_rules, finished = DecisionList.blank(work), _FIRST_RULE, False
            begin_fit(work, columns)
            while not finished:
                n_rules, finished = _learn_rules(work, rules, n_rules, n_rules + _RULES_AT_A_TIME)
            conditions = (each[: rules.edges[n_rules]].copy() for each in rules[2:])
            edges, counts = rules.edges[: n_rules + 1].copy(), rules.counts[:n_rules].copy()
            return DecisionList(edges, counts, *conditions)

        return self._training(table, rows).fit(columns, learn)

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return _list_votes(self.model_, len(self.model_.counts), table.values, rows)

    def _predict_subsets(
        self, work: Workspace, subsets: Subsets, test: np.ndarray, out: Prediction
    ) -> None:
        _predict_subsets(work, subsets, test, DecisionList.blank(work), out)

    def _rules(self) -> Iterator[Rule]:
        edges = self.model_.edges
        for r, counts in enumerate(self.model_.counts):
            yield rule_for(tuple(map(self._condition, range(edges[r], edges[r + 1]))), counts)

    def _condition(self, at: int) -> str:
        column, above, up_to = (each[at].item() for each in self.model_[2:5])
        name = self.schema_.names[column]
        if column in self.schema_.levels:
            return among(name, [self.schema_.levels[column][int(up_to)]])
        return either_side(name, above)[1] if up_to == np.inf else either_side(name, up_to)[0]


@lean_kernel
def _learn_rules(work: Workspace, rules: DecisionList, first: int, stop: int) -> tuple[int, bool]:
    """Write rules from number ``first`` up to ``stop``, or until one has no conditions.

    Returns how many rules there are, and whether the list is finished.
    """
    state, path = work.state[0], np.uint64(0)
    most_rules = _MOST_RULES_A_ROW * (len(work.terms) - 1)
    for r in range(first, stop):
        plant_root(work, path)
        last = _grow_partial_tree(work) if r < most_rules else ROOT
        if state.full:
            return r, True
        leaf = _heaviest_leaf(work, last)
        if rules.edges[r] + work.nodes[leaf].depth >= len(rules.column):
            state.full = True
            return r, True
        _write_rule(work, leaf, rules, r)
        if leaf == ROOT:
            return r + 1, True
        _remove_covered(work, last, rules, r)
        path = extend_hash(work.nodes[leaf].path, NONE)
    return stop, False


@inline_kernel
def _grow_partial_tree(work: Workspace) -> int:
    """Expand children by rising entropy until a subtree survives pruning, and return its top.

    If none does, the root is left as a leaf, and returned.
    """
    state, node, first_visit = work.state[0], int(ROOT), True
    while node != NONE and not state.full:
        descend, record = False, work.nodes[node]
        if first_visit:
            descend = find_test(work, node) and branch_out(work, node)
        else:
            sum_children(work, node)
            if not as_good(leaf_estimate(record, state), record.estimate):
                return node
        if descend:
            deal_sorted(work, work.scratch, node, work.candidates[: state.n_candidates])
        else:
            settle_leaf(work, node)
        node, first_visit = step(work, node, descend)
    return ROOT


@inline_kernel
def _heaviest_leaf(work: Workspace, last: int) -> int:
    """The heaviest leaf that was built, from ``last`` up to the root. Earlier branches win ties."""
    tree, nodes = work.tree, work.nodes
    leaf, below, node = last, int(NONE), last
    while node != NONE and tree.column[node] != LEAF:
        unbuilt = NONE if below == NONE else nodes[below].next_visited
        while unbuilt != NONE:
            nodes[unbuilt].weight = 0.0
            unbuilt = nodes[unbuilt].next_visited
        best, most = leaf, 0.0
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            offered = leaf if child == below else child
            if nodes[offered].weight > most + EPSILON:
                best, most = offered, nodes[offered].weight
        leaf, below, node = best, node, nodes[node].parent
    return leaf


@inline_kernel
def _write_rule(work: Workspace, leaf: int, rules: DecisionList, r: int) -> None:
    """Make rule ``r`` the path to a leaf."""
    tree, node = work.tree, leaf
    for c in range(work.data.n_classes):
        rules.counts[r, c] = tree.counts[leaf, c]
    rules.edges[r + 1] = rules.edges[r] + work.nodes[leaf].depth
    for at in range(rules.edges[r + 1] - 1, rules.edges[r] - 1, -1):
        parent = work.nodes[node].parent
        threshold, code = tree.threshold[parent], tree.code[node]
        if np.isnan(threshold):
            rules.above[at], rules.up_to[at] = code - 1, code
        else:
            rules.above[at], rules.up_to[at] = (threshold, np.inf) if code else (-np.inf, threshold)
        rules.column[at], rules.share[at] = tree.column[parent], tree.share[node]
        node = parent


@inline_kernel
def _remove_covered(work: Workspace, last: int, rules: DecisionList, r: int) -> None:
    """Take from each row the part that rule ``r`` covers. The walk stopped at node ``last``."""
    # Undo the ancestors' divisions of rows, the earliest last.
    for at in range(work.nodes[last].held_at - 1, -1, -1):
        work.weights[work.held[0, at]] = work.held_weights[at]
    for row in work.lists[0][: work.nodes[ROOT].stop]:
        left = 1 - _coverage(rules, r, work.data.values, row)
        work.weights[row] = work.weights[row] * left if left > EPSILON else 0.0


@inline_kernel
def _coverage(rules: DecisionList, r: int, values: np.ndarray, row: int) -> float:
    """The part of a row that rule ``r`` covers."""
    part = 1.0
    for at in range(rules.edges[r], rules.edges[r + 1]):
        value = values[rules.column[at], row]
        if (value <= rules.above[at]) | (value > rules.up_to[at]):
            return 0.0
        if np.isnan(value):
            part *= rules.share[at]
    return part


@kernel
def _list_votes(
    rules: DecisionList, n_rules: int, values: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Class probabilities: each rule votes with the part it covers of what is left of a row."""
    n_classes = rules.counts.shape[1]
    votes = np.zeros((len(rows), n_classes))
    for i in range(len(rows)):
        left = 1.0
        for r in range(n_rules):
            part = _coverage(rules, r, values, rows[i])
            if part > 0:
                total = 0.0
                for c in range(n_classes):
                    total += rules.counts[r, c]
                for c in range(n_classes):
                    votes[i, c] += left * part * (rules.counts[r, c] / total)
                left *= 1 - part
                if left <= EPSILON:
                    break
    return votes


@kernel
def _predict_subsets(
    work: Workspace, subsets: Subsets, test: np.ndarray, rules: DecisionList, out: Prediction
) -> None:
    for i in range(len(out.values)):
        begin_fit(work, columns_of(subsets, i))
        n_rules, _ = _learn_rules(work, rules, int(_FIRST_RULE), len(rules.counts))
        if work.state[0].full:
            return
        votes = _list_votes(rules, n_rules, work.data.values, test)
        decide(votes, out.values[i], out.proba[i])
