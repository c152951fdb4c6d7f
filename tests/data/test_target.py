import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import cross_validate

from fslab.data import Table, WekaKFold
from fslab.data.folds import partitions
from fslab.data.target import Target, infer_task
from fslab.errors import InputError
from fslab.learners import NaiveBayes

PRICES = 1000 * np.random.default_rng(0).lognormal(5, 0.5, 600).round()


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (list("abca"), "classification"),
        ([True, False], "classification"),
        (pd.Series([True, None], dtype="boolean"), "classification"),
        (pd.Categorical(PRICES), "classification"),
        (np.arange(100) % 10, "classification"),
        (pd.Series([1.0, np.nan, 2.0]), "classification"),
        (np.arange(100) % 11, "regression"),
        ([0.5, 1.5], "regression"),
        (pd.Series([0.5, None, 2], dtype=object), "regression"),
        (pd.Series(PRICES).astype("Int64"), "regression"),
        (pd.Series(PRICES).astype("int64[pyarrow]"), "regression"),
    ],
)
def test_the_task_follows_from_the_values(y, task):
    assert infer_task(y) == task


def test_the_task_can_be_overridden():
    assert Target.encode([1, 2, 1], "regression").values.tolist() == [1.0, 2.0, 1.0]
    assert len(Target.encode(PRICES, "classification").classes) == len(set(PRICES))
    with pytest.raises(InputError, match="needs a numeric target"):
        Target.encode(list("ab"), "regression")
    with pytest.raises(InputError, match="Did you mean 'regression'"):
        Target.encode([1, 2], "regresion")


def test_a_classifier_refuses_prices_but_takes_many_numbered_classes():
    X = np.random.default_rng(0).normal(size=(600, 2))
    with pytest.raises(InputError, match="looks continuous"):
        NaiveBayes().fit(X, PRICES + np.arange(600))
    assert len(NaiveBayes().fit(X, np.arange(600) % 60).classes_) == 60


def test_strata_come_from_the_given_rows_alone():
    rows = np.arange(300)
    first, second = (Target.encode(np.r_[PRICES[:300], s * PRICES[300:]]) for s in (1, 50))
    np.testing.assert_array_equal(first.strata(rows)[rows], second.strata(rows)[rows])
    assert np.ptp(np.bincount(first.strata(rows)[rows])) < 10


@pytest.mark.parametrize("sign", [1, -1])
def test_a_value_that_most_rows_share_is_one_stratum_of_several(sign):
    y = sign * np.r_[np.zeros(970), np.arange(1.5, 31)]
    strata = Target.encode(y).strata(np.arange(1000))
    assert len(set(strata[:970])) == 1 and strata[0] not in strata[970:]


@pytest.mark.parametrize("groups", [None, np.arange(600) // 2])
def test_folds_are_stratified_on_quantiles(groups):
    table = Table.encode(np.zeros((600, 1)), PRICES, groups=groups)
    strata = table.target.strata(table.rows)
    folds = next(partitions(table, table.rows, 10, seed=1))
    counts = np.array([np.bincount(strata[fold.test]) for fold in folds])
    assert np.ptp(counts, axis=0).max() <= (1 if groups is None else 3)
    assert groups is None or not any(set(groups[a]) & set(groups[b]) for a, b in folds)


def test_a_target_in_another_order_is_refused():
    X = pd.DataFrame({"a": np.arange(20.0)})
    y = (X["a"] > 9).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match=r"y\.loc\[X\.index\]"):
        NaiveBayes().fit(X, y)
    assert NaiveBayes().fit(X, y.loc[X.index]).score(X, y.loc[X.index]) == 1
    NaiveBayes().fit(X.set_axis(range(100, 120)), y)  # an unrelated index says nothing of order


def test_weka_folds_ask_for_groups_under_metadata_routing():
    X, y, groups = np.arange(60.0)[:, None], np.arange(60) % 2, np.arange(60) // 3
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(
            NaiveBayes(), X, y, cv=WekaKFold(5), params={"groups": groups}, return_indices=True
        )["indices"]
    pairs = zip(found["train"], found["test"], strict=True)
    assert not any(set(groups[train]) & set(groups[test]) for train, test in pairs)
