import pickle
from math import log2

import numpy as np
import pandas as pd
import pytest

from fslab.data import Table, load
from fslab.errors import InputError
from fslab.kernels.java_random import generator
from fslab.learners import RIPPER
from fslab.learners.ripper.conditions import Scratch, best_condition
from fslab.learners.ripper.description import Task, exception_bits, rule_bits
from fslab.learners.ripper.estimator import sample_of
from fslab.learners.ripper.sample import AT_LEAST, AT_MOST, CODE, EQUALS, partition
from tests.support import accuracy_lead, assert_fast_path_is_exact, random_frame, table_of


def test_is_as_accurate_as_weka():
    assert accuracy_lead(RIPPER(), "ripper") >= -0.5


@pytest.mark.parametrize("seed", range(30))
def test_fast_path_is_exact(seed):
    assert_fast_path_is_exact(RIPPER(random_state=seed), seed)


@pytest.mark.parametrize(("n_rows", "n_kept"), [(80, 80), (900, 40), (1500, 1200)])
@pytest.mark.parametrize("seed", range(4))
def test_finds_the_condition_with_most_gain(seed, n_rows, n_kept):
    """The sizes reach the plain histogram, the sparse one and the survey in buckets."""
    rng = np.random.default_rng(seed)
    table = Table.encode(*random_frame(seed, n_rows, 9), weights=rng.uniform(0.5, 2, n_rows))
    sample = sample_of(table, table.rows, table.columns)
    rows = np.sort(rng.choice(n_rows, n_kept, replace=False)).astype(CODE)
    weights, positive = table.weights[rows], table.y[rows] == seed % 3
    prior = (weights @ positive + 1) / (weights.sum() + 1)
    tests = {EQUALS: np.equal, AT_MOST: np.less_equal, AT_LEAST: np.greater_equal}

    def gain(j, operator, value):
        covered = weights * tests[operator](table.values[j, rows], value)
        return (p := covered @ positive) * np.log((p + 1) / (covered.sum() + 1) / prior)

    most = max(
        gain(j, operator, value)
        for j in table.columns
        for operator in ([EQUALS] if table.n_levels[j] else [AT_MOST, AT_LEAST])
        for value in np.unique(table.values[j, rows])
    )
    scratch = Scratch.of(sample)
    j, operator, code, _ = best_condition(sample, seed % 3, table.columns, rows, prior, scratch)
    assert gain(j, operator, table.values[j, sample.codes[j] == code][0]) == pytest.approx(most)
    assert not scratch.histogram.any() and not scratch.occupied.any()


def test_description_lengths_follow_the_formulae():
    def bits(total, chosen, rate):
        return -chosen * log2(rate) - (total - chosen) * log2(1 - rate)

    task = Task(0, 40.0, 60.0, 0.4, 50.0)
    assert rule_bits(task, 4) == pytest.approx((2 + 2 + bits(50, 4, 4 / 50)) / 2)
    few = log2(101) + bits(35, 5, 5 / 35) + bits(65, 10, 0.6 * 15 / 65)
    many = log2(101) + bits(58, 20, 0.4 * 22 / 58) + bits(42, 2, 2 / 42)
    assert exception_bits(task, 30.0, 5.0) == pytest.approx(few)
    assert exception_bits(task, 38.0, 20.0) == pytest.approx(many)


def test_partition_is_stratified():
    table = Table.encode(*random_frame(0, 90))
    sample = sample_of(table, table.rows, table.columns)
    growing, pruning = partition(sample, table.rows.astype(CODE), 3, generator(1))
    assert np.bincount(table.y[pruning]).tolist() == [10, 10, 10]
    assert sorted([*growing, *pruning]) == list(range(90))


def test_partition_keeps_a_group_on_one_side():
    groups = np.arange(90) % 18
    table = Table.encode(*random_frame(0, 90), groups=groups)
    sample = sample_of(table, table.rows, table.columns)
    growing, pruning = partition(sample, table.rows.astype(CODE), 3, generator(1))
    assert (len(growing), len(pruning)) == (60, 30)
    assert set(groups[growing]).isdisjoint(groups[pruning])


def test_prints_the_rarest_class_first_and_the_commonest_as_default():
    X = pd.DataFrame({"age": np.arange(200) % 10, "plan": ["basic"] * 180 + ["gold"] * 20})
    y = np.where(X.plan == "gold", "upgrade", np.where(X.age >= 7, "leave", "stay"))
    assert str(RIPPER().fit(X, y)).splitlines() == [
        "plan = gold: upgrade (20/0)",
        "age >= 7: leave (54/0)",
        "otherwise: stay (126/0)",
    ]


def test_rules_account_for_every_row_and_error():
    X, y = load("soybean")
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model = pickle.loads(pickle.dumps(RIPPER().fit(X, y, weights)))
    assert model.rules_.coverage.sum() == pytest.approx(weights.sum())
    assert model.rules_.errors.sum() == pytest.approx(weights @ (model.predict(X) != y))


def test_a_missing_value_fails_every_condition():
    X = pd.DataFrame({"x": np.arange(90.0) % 3})
    model = RIPPER().fit(X, np.array(["low", "rest", "rest"])[np.arange(90) % 3])
    assert model.predict(pd.DataFrame({"x": [-5, np.nan]})).tolist() == ["low", "rest"]


def test_earlier_columns_win_ties():
    x = np.arange(60.0) % 6
    table = Table.encode(pd.DataFrame({"a": x, "b": x}), x > 3)
    model = RIPPER().fit_table(table, table.rows, table.columns[::-1].copy())
    assert model.rules_.rule[0] == "b >= 4"


def test_only_the_given_rows_count():
    X, y = random_frame(3, 200)
    whole, part = Table.encode(X, y), Table.encode(X[:120], y[:120])
    fits = [RIPPER().fit_table(each, part.rows, part.columns) for each in (whole, part)]
    assert str(fits[0]) == str(fits[1])


def test_optimisation_shortens_the_rule_set():
    table = table_of("credit-g")

    def size(passes, seed):
        model = RIPPER(n_optimizations=passes, random_state=seed)
        return model.fit_table(table, table.rows, table.columns).rules_.conditions.sum()

    assert sum(size(2, seed) for seed in range(5)) < sum(size(0, seed) for seed in range(5))


def test_finds_a_few_values_among_thousands():
    codes = np.concatenate([np.arange(5000), np.repeat([7, 4000], 60)])
    X, y = pd.DataFrame({"shop": codes.astype(str)}), np.isin(codes, [7, 4000])
    assert set(RIPPER().fit(X, y).rules_.rule) == {"shop = 7", "shop = 4000", "otherwise"}


@pytest.mark.parametrize("n_rows", [2, 3, 12])
def test_useless_columns_give_the_default_rule(n_rows):
    X = pd.DataFrame({"same": 1.0, "blank": np.nan, "word": "w"}, index=range(n_rows))
    assert RIPPER().fit(X, np.arange(n_rows) > 0).rules_.rule.tolist() == ["otherwise"]


@pytest.mark.parametrize("setting", [{"n_folds": 1}, {"min_weight": -1}, {"n_optimizations": 0.5}])
def test_refuses_bad_settings(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        RIPPER(**setting).fit(*random_frame(0))
