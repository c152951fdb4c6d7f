"""Built-in tables, Weka 3.6.14's answers on them, and random tables for property tests."""

import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from fslab.data import Table, load
from fslab.data.folds import partitions
from fslab.data.io.sources import builtin_index
from fslab.data.subsets import Subsets
from fslab.kernels.threads import parallel_map
from fslab.learners.base import BaseLearner
from fslab.learners.prediction import Prediction

#: The built-in tables of classes.
NAMES = builtin_index().query("classes > 0")["name"].sort_values().tolist()


@cache
def weka(name):
    path = Path(__file__).parent / "reference" / "weka" / f"{name}.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))


@cache
def table_of(name):
    return Table.encode(*load(name))


def out_of_fold(learner, name):
    """Each row's predicted class code on Weka's ten folds."""
    table = table_of(name)
    labels = np.empty(len(table.rows), int)

    def predict(fold):
        fitted = clone(learner).fit_table(table, fold.train, table.columns)
        labels[fold.test] = fitted.predict_table(table, fold.test).values

    parallel_map(predict, next(partitions(table, table.rows, 10, seed=1)))
    return labels


def names_with(key):
    return [name for name in NAMES if key in weka(name)["learners"]]


def agreement(learner, key):
    """The share of all rows of all tables on which the learner predicts as Weka does."""
    same = [
        out_of_fold(learner, name) == weka(name)["learners"][key]["predicted"]
        for name in names_with(key)
    ]
    return np.concatenate(same).mean()


def accuracy_lead(learner, key):
    """The mean over the tables of the learner's accuracy minus Weka's, in points."""
    leads = [
        np.mean(out_of_fold(learner, name) == table_of(name).y)
        - weka(name)["learners"][key]["accuracy"]
        for name in names_with(key)
    ]
    return 100 * np.mean(leads)


def random_frame(seed, n_rows=80, n_columns=6, n_classes=3, missing=0.08):
    """Real, whole-number and nominal columns in turn, some informative, with gaps and ties."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % n_classes)
    columns = {}
    for j in range(n_columns):
        signal = y * rng.choice([0.0, 0.7, 1.5]) + rng.normal(size=n_rows)
        signal[rng.random(n_rows) < missing] = np.nan
        nominal = pd.cut(signal, [-np.inf, 0, 1, np.inf], labels=["low", "mid", "high"])
        nominal = nominal.as_unordered()
        columns[f"f{j}"] = [signal, signal.round(), nominal][j % 3]
    return pd.DataFrame(columns), pd.Series(np.array(list("abcdefghij"))[y], name="class")


def random_numbers(seed, n_rows=80, n_columns=6, missing=0.08):
    """The columns of ``random_frame``, with a numeric target that follows its classes."""
    X, y = random_frame(seed, n_rows, n_columns, 5, missing)
    return X, pd.factorize(y, sort=True)[0] + np.random.default_rng(seed).normal(size=n_rows)


def assert_predicts_as_refits(learner, table, fold, subsets, tolerance=0):
    """The learner's own subset predictor gives what one plain fit a subset gives."""
    for with_proba in {False, table.n_classes > 0}:
        shape = subsets.size, len(fold[1])
        fast, plain = (Prediction.blank(table, *shape, with_proba=with_proba) for _ in range(2))
        learner.subset_predictor(table, *fold)(subsets, fast)
        BaseLearner.subset_predictor(learner, table, *fold)(subsets, plain)
        for ours, expected in zip(fast, plain, strict=True):
            np.testing.assert_allclose(ours, expected, rtol=0, atol=tolerance)


def assert_fast_path_is_exact(learner, seed, table=None, tolerance=0):
    """The same on a random fold, for scattered subsets and for a step of a greedy search."""
    table = table or Table.encode(*random_frame(seed, n_classes=2 + seed % 3))
    fold = next(partitions(table, table.rows, 3, seed))[0]
    masks = np.random.default_rng(seed).random((12, len(table.columns))) < 0.5
    masks = masks[masks.any(axis=1)]
    base = masks[masks.sum(axis=1).argmax()]
    for subsets in (Subsets.of(masks), Subsets.around(base, table.columns)):
        assert_predicts_as_refits(learner, table, fold, subsets, tolerance)
