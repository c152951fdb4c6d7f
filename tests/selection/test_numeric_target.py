"""Selectors on a numeric target. The reference is Weka 3.6.14 with its default settings."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway
from sklearn.base import clone
from sklearn.feature_selection import f_regression

from fslab.data import Table, load, make_dataset
from fslab.data.subsets import Subsets
from fslab.selection import (
    CFS,
    CMIM,
    FCBF,
    JMI,
    MRMR,
    SVMRFE,
    BestFirst,
    ForestSelector,
    Forward,
    LassoSelector,
    MarkovBlanket,
    RankSelector,
    SubsetSelector,
    TreeSelector,
)
from tests.support import random_frame

WEKA = json.loads((Path(__file__).parents[1] / "reference" / "weka-regression.json").read_text())


def numeric_table(X, y):
    return Table.encode(X, y, task="regression")


@pytest.mark.parametrize("name", WEKA)
def test_rrelieff_and_cfs_give_wekas_answers(name):
    table = numeric_table(*load(name))
    scores = RankSelector("relieff").fit_table(table, table.rows).scores_
    np.testing.assert_allclose(scores, WEKA[name]["relieff"], atol=1e-6, rtol=0)
    for key, search in (("best_first", BestFirst()), ("forward", Forward())):
        fitted = SubsetSelector(CFS(), search).fit_table(table, table.rows)
        assert fitted.selected_.tolist() == WEKA[name]["cfs"][key]


def test_anova_is_scikit_learns_f_test():
    X, y = load("residential-building")
    np.testing.assert_allclose(RankSelector("anova").fit(X, y).scores_, f_regression(X, y)[0])


def test_anova_takes_nominal_columns_and_gaps():
    X, y = load("auto-mpg")
    scores = pd.Series(RankSelector("anova").fit(X, y).scores_, X.columns)
    known = X["horsepower"].notna()
    assert not known.all()
    assert scores["horsepower"] == pytest.approx(
        f_regression(X[["horsepower"]][known], y[known])[0][0]
    )
    assert scores["origin"] == pytest.approx(f_oneway(*(g for _, g in y.groupby(X["origin"])))[0])


def test_rrelieff_finds_friedmans_five_columns_among_twenty_of_noise():
    made = make_dataset("friedman", 1000, n_noise=20)
    assert set(RankSelector("relieff", k=5).fit_transform(made.X, made.y)) == set(made.relevant)
    kept = set(RankSelector("relieff").fit_transform(made.X, made.y))
    assert set(made.relevant) <= kept and len(kept) <= 6


@pytest.mark.parametrize(
    "selector",
    [
        *(RankSelector(name) for name in ("ig", "gr", "su", "chi2", "fisher")),
        *(MRMR(3), JMI(3), CMIM(3), MRMR(3, bins=4), FCBF(), MarkovBlanket()),
        *(LassoSelector(), TreeSelector(), ForestSelector(), SVMRFE(k=3)),
    ],
    ids=repr,
)
def test_the_terms_of_a_sum_are_found(selector):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 8)), columns=list("abcdefgh"))
    X["d"] = rng.choice(list("rgb"), 600)
    y = X["b"] - X["g"] + 2 * (X["d"] == "g") + 0.3 * rng.normal(size=600)
    fitted = clone(selector).fit(X, y)
    kept = set(fitted.get_feature_names_out())
    assert kept >= {*"bdg"} and len(kept) <= 3 + isinstance(selector, LassoSelector)


@pytest.mark.parametrize("columns", ["skewed", "rare", "nominal"])
def test_noise_is_seldom_kept_for_a_skewed_target(columns):
    selectors = [*map(RankSelector, ("anova", "ig", "relieff")), LassoSelector()]
    rng, kept = np.random.default_rng(0), []
    for _ in range(20):
        X = pd.DataFrame(rng.lognormal(size=(200, 50)))
        if columns != "skewed":
            X = X > 5 if columns == "rare" else X.rank().mod(8).astype("category")
        table = numeric_table(X, rng.lognormal(sigma=1.5, size=200))
        kept.append([each.fit_table(table, table.rows).get_support().mean() for each in selectors])
    assert np.mean(kept, axis=0).max() <= 0.025


def test_a_small_table_still_has_cuts():
    X, y = load("qsar-fish-toxicity")
    sample = np.random.default_rng(0).permutation(len(y))[:130]
    assert len(RankSelector("ig").fit(X.iloc[sample], y.iloc[sample]).selected_) >= 3


@pytest.mark.parametrize("remembered", [0, 10**6])
def test_the_cfs_merit_is_the_same_in_any_batch(remembered, monkeypatch):
    X, _ = random_frame(1, n_columns=9)
    X = X.assign(f0=1e9 * X["f0"], f4=1e-4 * X["f4"], flat=1.0)
    table = numeric_table(X, X["f3"].fillna(0) + X["f1"].fillna(0))
    masks = np.random.default_rng(0).random((30, 10)) < 0.6
    alone = CFS().bind(table, table.rows)
    monkeypatch.setattr("fslab.selection.statistics.correlation._REMEMBERED_PAIRS", remembered)
    merit = CFS().bind(table, table.rows)
    for batch in (Subsets.of(masks), Subsets.around(np.ones(10, bool), table.columns)):
        expected = [alone.of(batch.mask(i)) for i in range(batch.size)]
        np.testing.assert_allclose(merit(batch), expected, rtol=1e-12)


def test_standardized_cfs_ignores_the_columns_units():
    X, y = load("auto-mpg")
    selector = SubsetSelector(CFS(standardize=True), BestFirst())
    merit = selector.fit(X, y).merit_
    assert selector.fit(X.assign(weight=X["weight"] / 1e6), y).merit_ == pytest.approx(merit)
