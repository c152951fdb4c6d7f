from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from fslab.data import Table, load
from fslab.learners.trees import c45
from fslab.learners.trees.c45 import C45
from tests.support import agreement, out_of_fold, random_frame, table_of


def test_agrees_with_weka():
    assert agreement(C45(), "c45") >= 0.999


@pytest.mark.parametrize(
    ("name", "published"), [("ionosphere", 91.5), ("labor", 73.7), ("sonar", 71.2)]
)
def test_reproduces_ozturks_table(name, published):
    assert round(100 * np.mean(out_of_fold(C45(), name) == table_of(name).y), 1) == published


def test_prints_the_weather_tree():
    assert str(C45().fit(*load("weather-numeric"))).splitlines() == [
        "outlook = sunny",
        "|   humidity <= 75: yes (2/0)",
        "|   humidity > 75: no (3/0)",
        "outlook = overcast: yes (4/0)",
        "outlook = rainy",
        "|   windy = TRUE: no (2/0)",
        "|   windy = FALSE: yes (3/0)",
    ]


def test_a_missing_value_goes_down_every_branch():
    X, y = load("weather-numeric")
    row = X.iloc[:1].assign(outlook=None, humidity=90.0, windy="FALSE")
    np.testing.assert_allclose(C45().fit(X, y).predict_proba(row), [[5 / 14, 9 / 14]])


@pytest.mark.parametrize(("n_values", "shown"), [(3, "v = 2"), (40, "v in {38 other values}")])
def test_values_without_rows_take_the_parents_distribution(n_values, shown):
    X = pd.DataFrame({"v": pd.Categorical([0] * 6 + [1] * 4, categories=range(n_values))})
    model = C45().fit(X, list("aaaaaabbbb"))
    assert str(model).splitlines()[-1] == f"{shown}: a (0/0)"
    np.testing.assert_allclose(model.predict_proba(pd.DataFrame({"v": [2]})), [[0.6, 0.4]])


@pytest.mark.parametrize("scale", [1e-12, 1e12, 1e300])
def test_the_unit_of_a_column_does_not_matter(scale):
    X, y = load("iris")
    expected = C45().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(C45().fit(X * scale, y).predict_proba(X * scale), expected)


@pytest.mark.parametrize("name", ["credit-a", "horse-colic", "vehicle"])
def test_threads_do_not_change_the_tree(name, monkeypatch):
    alone = C45(n_jobs=1).fit(*load(name)).model_
    monkeypatch.setattr(c45, "MIN_PARALLEL_STEPS", 300)
    monkeypatch.setattr("fslab.kernels.threads.MIN_PARALLEL_STEPS", 300)
    np.testing.assert_equal(C45(n_jobs=3).fit(*load(name)).model_, alone)


@dataclass
class Node:
    """A nested tree, pruned the slow way: every estimate sends all rows down afresh."""

    column: int = -1
    threshold: float = np.nan
    children: dict = field(default_factory=dict)

    @classmethod
    def of(cls, tree, node=0):
        children = tree.first_child[node] + np.arange(tree.n_children[node])
        below = {tree.code[child]: cls.of(tree, child) for child in children}
        return cls(tree.column[node], tree.threshold[node], below)

    def branches(self, table, weights):
        values = table.values[self.column]
        codes = values if np.isnan(self.threshold) else values > self.threshold
        known = weights * ~np.isnan(values)
        for code in np.unique(codes[known > 0]).astype(int):
            own = known * (codes == code)
            yield code, own + (weights - known) * own.sum() / known.sum()

    def leaves(self, table, weights):
        if not self.children:
            return [np.bincount(table.y, weights, table.n_classes)]
        parts = self.branches(table, weights)
        return [leaf for code, w in parts for leaf in self.child(code).leaves(table, w)]

    def child(self, code):
        return self.children.get(code, Node())

    def estimate(self, table, weights):
        leaves = self.leaves(table, weights)
        return sum(upper_limit(each.sum(), each.sum() - each.max()) for each in leaves)

    def pruned(self, table, weights):
        if not self.children:
            return self
        parts = dict(self.branches(table, weights))
        below = {code: self.child(code).pruned(table, w) for code, w in parts.items()}
        kept = Node(self.column, self.threshold, below)
        heaviest = below[max(reversed(parts), key=lambda code: parts[code].sum().round(6))]
        as_leaf, as_is, as_raised = (n.estimate(table, weights) for n in (Node(), kept, heaviest))
        if as_leaf <= min(as_is, as_raised) + 0.1:
            return Node()
        return heaviest.pruned(table, weights) if as_raised <= as_is + 0.1 else kept


def upper_limit(n, errors):
    if errors < 1:
        faultless = n * (1 - 0.25 ** (1 / n))
        return faultless + errors * (upper_limit(n, 1) - faultless)
    if errors + 0.5 >= n:
        return max(n, errors)
    f, z = (errors + 0.5) / n, NormalDist().inv_cdf(0.75)
    spread = z * np.sqrt(f / n - f**2 / n + z**2 / (4 * n**2))
    return n * (f + z**2 / (2 * n) + spread) / (1 + z**2 / n)


@pytest.mark.parametrize("seed", range(24))
def test_pruning_equals_the_slow_way(seed):
    X, y = random_frame(seed, n_rows=250, n_classes=2 + seed % 3, missing=0.1 * (seed % 2))
    table = Table.encode(X, y)
    grown = Node.of(C45(pruned=False).fit(X, y).model_)
    expected = grown.pruned(table, table.weights).leaves(table, table.weights)
    model = C45().fit(X, y)
    np.testing.assert_allclose(Node.of(model.model_).leaves(table, table.weights), expected)
    coverage = model.rules_.coverage
    np.testing.assert_allclose(coverage[coverage > 0], np.sum(expected, axis=1))
