"""What "auto" and stability selection keep of columns that are noise."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone

from fslab.data import Table, load, make_dataset
from fslab.data.clusters import random_half, shuffled
from fslab.errors import TaskError
from fslab.learners import NaiveBayes
from fslab.selection import (
    FCBF,
    MRMR,
    SVMRFE,
    ForestSelector,
    LassoSelector,
    PermutationSelector,
    RankSelector,
    StabilitySelector,
    TreeSelector,
)
from fslab.selection.statistics.discoveries import discoveries


def noise(kind, seed):
    rng, subject = np.random.default_rng(seed), np.arange(180) // 6
    if kind == "wide":
        return Table.encode(rng.normal(size=(40, 3000)), np.arange(40) % 2)
    if kind == "narrow":
        return Table.encode(rng.normal(size=(150, 3)), rng.integers(3, size=150))
    if kind == "rare class":
        return Table.encode(rng.lognormal(0, 1.5, (200, 60)), np.arange(200) < 14)
    if kind == "skewed target":
        return Table.encode(rng.lognormal(size=(150, 60)), rng.lognormal(0, 1.5, 150))
    if kind == "nominal":
        X = pd.DataFrame({j: pd.Categorical(rng.integers(2 + j, size=150)) for j in range(40)})
        return Table.encode(X, np.arange(150) < 30)
    if kind == "grouped":
        X = rng.normal(size=(30, 20))[subject] + 0.1 * rng.normal(size=(180, 20))
        return Table.encode(X, subject % 2, groups=subject)
    drifting = pd.DataFrame(rng.normal(size=(300, 16))).ewm(alpha=0.15).mean()
    return Table.encode(drifting.iloc[:, 1:], drifting[0], times=range(300))


KINDS = ["wide", "narrow", "rare class", "skewed target", "nominal", "grouped", "ordered"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("selector", "n_tables"),
    [
        *((RankSelector(name), 60) for name in ("ig", "anova", "relieff")),
        *((each, 30) for each in (FCBF(), LassoSelector(), ForestSelector(), RankSelector("oner"))),
        *((each, 10) for each in (TreeSelector(), PermutationSelector(), StabilitySelector())),
    ],
    ids=repr,
)
def test_on_pure_noise_nothing_is_kept_in_nine_tables_of_ten(selector, n_tables, kind):
    tables = (noise(kind, seed) for seed in range(n_tables))
    try:
        kept = [len(clone(selector).fit_table(table, table.rows).selected_) for table in tables]
    except TaskError:
        assert selector.method == "oner"
        return
    assert np.count_nonzero(kept) <= n_tables / 10


@pytest.mark.parametrize(
    "selector",
    [
        RankSelector(),
        RankSelector("anova"),
        LassoSelector(),
        ForestSelector(),
        SVMRFE(),
        StabilitySelector(),
        StabilitySelector(MRMR(8), fdr=0.2),
    ],
    ids=repr,
)
def test_beside_real_columns_the_stated_rate_holds(selector):
    shares, n_true = [], 0
    for seed in range(15):
        made = make_dataset("linear", 250, n_relevant=6, n_noise=100, seed=seed)
        kept = np.isin(selector.fit(made.X, made.y).get_feature_names_out(), made.relevant)
        shares.append(np.mean(~kept) if len(kept) else 0)
        n_true += kept.sum()
    error = stats.sem(shares)
    assert np.mean(shares) <= getattr(selector, "fdr", 0.05) + error and n_true >= 0.8 * 6 * 15


def test_discoveries_are_scipys():
    for seed in range(20):
        p_values = np.random.default_rng(seed).random(50) ** 4
        assert (discoveries(p_values) == (stats.false_discovery_control(p_values) <= 0.05)).all()


def test_p_values_are_the_usual_ones_where_those_are_sound():
    rng = np.random.default_rng(0)
    X, y = rng.random((300, 5)), np.arange(300) % 3
    X[:, 0] += 0.05 * y
    expected = stats.f_oneway(*(X[y == c] for c in range(3))).pvalue
    np.testing.assert_allclose(RankSelector("anova").fit(X, y).p_values_, expected)


def test_stability_shows_each_column_beside_its_decoys_and_takes_any_selector():
    X, y = load("vote")
    X = X.assign(id=range(len(y)), noise=np.random.default_rng(0).normal(size=len(y)))
    fitted = StabilitySelector(
        PermutationSelector(NaiveBayes(), k=3, cv=2), n_halves=4, keep=["crime"]
    ).fit(X, y)
    found = fitted.describe()["columns"].set_index("column")
    assert found.loc["physician-fee-freeze"].tolist() == [
        1.0,
        pytest.approx(0, abs=0.5),
        pytest.approx(0, abs=0.01),
        True,
    ]
    assert found.loc["crime", "kept"] and not found.loc["noise", "kept"] and "id" not in found.index
    assert fitted.threshold_ == found["frequency"][found["kept"]].min()


@pytest.mark.parametrize("relation", ["groups", "times"])
def test_resampling_keeps_related_rows_together(relation):
    rng, subject = np.random.default_rng(0), np.arange(100) % 10
    table = Table.encode(np.zeros((100, 1)), np.arange(100) % 2, **{relation: subject})
    half = random_half(table, table.rows, rng)
    assert len(set(half)) == 50 and len(set(subject[half])) == 5
    for donors in shuffled(table, table.rows, 3, rng):
        assert sorted(donors) == table.rows.tolist() and (subject[donors] != subject).any()
        assert (pd.Series(subject[donors]).groupby(subject).nunique() == 1).all()
