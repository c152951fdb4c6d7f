import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from fslab.data import Table, load
from fslab.errors import InputError
from fslab.kernels.threads import using_threads
from fslab.learners import BFTree
from fslab.learners.bftree.growing import best_first, grow
from fslab.learners.bftree.pruning import error_curve, pruned_tree
from fslab.learners.bftree.splitting import NEGLIGIBLE, scratch_for
from fslab.learners.trees.tree import tree_votes
from fslab.learners.trees.workspace import Training
from tests.support import accuracy_lead, assert_fast_path_is_exact, random_frame


def full_tree(table):
    def job(work):
        return work, grow(work, table.rows, table.columns, scratch_for(work))

    return Training(table, table.rows, 2).fit(table.columns, job)


def gini_decrease(table, weights, values, goes_left):
    """The decrease, and the weight of each row on either side."""
    known = ~np.isnan(values)
    share = weights @ (goes_left & known) / (weights @ known)
    left = weights * np.where(known, goes_left, share)

    def impurity(part):
        counts = np.bincount(table.y, part)
        return counts.sum() - counts @ counts / counts.sum()

    decrease = impurity(weights) - impurity(left) - impurity(weights - left)
    return decrease / weights.sum(), (left, weights - left)


def every_division(table, weights):
    for values, n_levels in zip(table.values, table.n_levels, strict=True):
        present = np.unique(values[(weights > 0) & ~np.isnan(values)])
        for size in range(1, len(present)):
            for chosen in combinations(present, size) if n_levels else [present[:size]]:
                yield values, np.isin(values, chosen)


def test_is_as_accurate_as_weka():
    assert accuracy_lead(BFTree(), "bftree") >= -0.5


@pytest.mark.parametrize("seed", range(30))
def test_fast_path_is_exact(seed):
    assert_fast_path_is_exact(BFTree(random_state=seed), seed)


@pytest.mark.parametrize("seed", range(6))
def test_every_split_has_the_greatest_gini_decrease(seed):
    rng = np.random.default_rng(seed)
    X, y = random_frame(seed, n_classes=2 + seed % 2)
    n_values = 4 if seed % 2 else 7  # the most for which the search is exact, or more
    X["many"] = ((pd.factorize(y)[0] + rng.integers(4, size=80) * 2) // 2 % n_values).astype(str)
    table = Table.encode(X, y, rng.uniform(0.5, 2, 80))
    (work, splits), reaching = full_tree(table), {0: table.weights}
    assert len(splits) > 5
    for at, split in enumerate(splits):
        weights, left = reaching[at], work.tree.first_child[at]
        np.testing.assert_allclose(work.tree.counts[at], np.bincount(table.y, weights), atol=1e-9)
        if split.gain:
            values = table.values[split.column]
            goes_left = values <= split.threshold
            if table.n_levels[split.column]:
                goes_left = np.isin(values, split.light_codes) == (split.left_share < 0.5)
            decrease, sides = gini_decrease(table, weights, values, goes_left)
            reaching[left], reaching[left + 1] = sides
            rivals = [gini_decrease(table, weights, *d)[0] for d in every_division(table, weights)]
            assert decrease == pytest.approx(max(rivals))
            assert decrease == pytest.approx(split.gain / weights.sum() ** 2)


def test_many_values_of_several_classes_are_ordered_well():
    codes = np.arange(600) % 30
    y = np.array([0, 1, 0, 2, 0])[codes % 5]
    model = BFTree().fit(pd.DataFrame({"code": codes.astype(str)}), y)
    assert sorted(model.rules_.coverage) == [120, 120, 360]
    assert not model.rules_.errors.any()


def test_the_best_waiting_node_is_expanded_first():
    work, splits = full_tree(Table.encode(*random_frame(1, 300)))
    made, expanded = best_first.py_func(work._replace(nodes=work.nodes.view(np.recarray)), splits)
    decreases = [splits[at].gain / work.tree.counts[at].sum() ** 2 for at in made]
    for e, number in enumerate(expanded):
        waiting = set(range(2 * e + 1)) - set(expanded[:e])
        assert number == max(waiting, key=lambda each: (round(decreases[each] / NEGLIGIBLE), each))


@pytest.mark.parametrize("seed", range(3))
def test_the_error_curve_is_that_of_the_trees_of_each_size(seed):
    table = Table.encode(*random_frame(seed, 200, missing=0))
    work, train, test = full_tree(table)[0], table.rows[:140], table.rows[140:]
    columns, scratch = table.columns, scratch_for(work)
    curve = error_curve(work, train, test, columns, scratch)
    assert len(curve) > 5
    for size, error in enumerate(curve):
        pooled = np.ones((len(curve), 2))
        pooled[size:, 0] = 0
        tree = pruned_tree(work, train, columns, scratch, pooled)
        labels = tree_votes(tree, table.values, test, False).argmax(axis=1)
        assert len(tree.column) == 2 * size + 1
        assert error == pytest.approx(np.mean(labels != table.y[test]))


def test_prints_midpoints_and_sets_of_values():
    X = pd.DataFrame({"age": np.arange(120) % 2 * 2 + 1, "plan": np.repeat(list("abc"), 40)})
    model = BFTree().fit(X, np.where((X.plan != "b") & (X.age > 1), "leave", "stay"))
    assert str(model).splitlines() == [
        "age < 2: stay (60/0)",
        "age >= 2",
        "|   plan = b: stay (20/0)",
        "|   plan in {a, c}: leave (40/0)",
    ]
    assert model.predict(pd.DataFrame({"age": [2], "plan": ["a"]})) == ["leave"]


def test_leaves_account_for_every_row():
    X, y = load("soybean")
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model = pickle.loads(pickle.dumps(BFTree().fit(X, y, weights)))
    assert model.rules_.coverage.sum() == pytest.approx(weights.sum())


def test_pruning_respects_groups():
    """A column that names the group predicts well only if groups straddle the folds."""
    groups = np.arange(400) % 40
    X = pd.DataFrame({"who": groups.astype(str)})
    tables = [Table.encode(X, groups % 2, groups=each) for each in (None, groups)]
    sizes = [len(BFTree().fit_table(t, t.rows, t.columns).rules_) for t in tables]
    assert sizes == [2, 1]


@pytest.mark.parametrize("kind", ["groups", "times"])
def test_one_group_or_time_is_split_as_plain_rows(kind):
    X, y = random_frame(2)
    table = Table.encode(X, y, **{kind: np.zeros(len(y))})
    assert str(BFTree().fit_table(table, table.rows, table.columns)) == str(BFTree().fit(X, y))


def test_a_repeated_row_is_a_heavier_row():
    X, y = random_frame(4)
    table, repeats = Table.encode(X, y), np.arange(len(y)) % 3
    repeated = BFTree().fit_table(table, table.rows.repeat(repeats), table.columns)
    assert str(repeated) == str(BFTree().fit(X, y, repeats))


def test_earlier_columns_win_ties():
    x = np.arange(60.0) % 6
    table = Table.encode(pd.DataFrame({"a": x, "b": x}), x > 3)
    model = BFTree().fit_table(table, table.rows, table.columns[::-1].copy())
    assert model.rules_.rule[0] == "b < 3.5"


def test_only_the_given_rows_count_and_threads_do_not():
    X, y = random_frame(3, 3000)
    whole, part = Table.encode(X, y), Table.encode(X[:2000], y[:2000])
    with using_threads(1):
        expected = str(BFTree().fit_table(part, part.rows, part.columns))
    with using_threads(3):
        assert str(BFTree().fit_table(whole, part.rows, part.columns)) == expected


def test_grows_and_prints_a_tree_thousands_deep():
    x = np.arange(2500).repeat(8)
    model = BFTree().fit(x[:, None], x % 2)
    assert model.score(x[:, None], x % 2) == 1
    assert max(line.count("|") for line in str(model).splitlines()) > 2000


def test_splits_thousands_of_values_at_once():
    codes = np.arange(40_000) % 5000
    model = BFTree().fit(pd.DataFrame({"shop": codes.astype(str)}), codes % 3 == 0)
    assert model.rules_.errors.tolist() == [0, 0]


@pytest.mark.parametrize("n_rows", [2, 3, 12])
def test_useless_columns_give_one_leaf(n_rows):
    X = pd.DataFrame({"same": 1.0, "blank": np.nan, "word": "w"}, index=range(n_rows))
    assert BFTree().fit(X, np.arange(n_rows) > 0).rules_.rule.tolist() == ["otherwise"]


@pytest.mark.parametrize("setting", [{"n_folds": 1}, {"min_weight": 0}, {"min_weight": "2"}])
def test_refuses_bad_settings(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        BFTree(**setting).fit(*random_frame(0))
