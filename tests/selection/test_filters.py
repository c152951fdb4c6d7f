import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score

from fslab.data import load
from fslab.data.table import Table
from fslab.selection import SVMRFE, ForestSelector, LassoSelector, TreeSelector
from fslab.selection.fcbf import FCBF
from fslab.selection.markov_blanket import MarkovBlanket
from fslab.selection.mutual_information import CMIM, JMI, MRMR
from fslab.selection.pca import PCA
from fslab.selection.ranking import RankSelector
from fslab.selection.scores import get_score
from tests.support import random_frame, table_of

SCORES = ["fisher", "anova", "bns", "relieff", "relief"]
EMBEDDED = [TreeSelector(), ForestSelector(), LassoSelector(), SVMRFE()]
REDUCERS = [MRMR(3), JMI(3, bins=4), CMIM(3), FCBF(), MarkovBlanket(), PCA(), *EMBEDDED]
REDUCERS += [RankSelector(name) for name in SCORES]


def score(name, X, y):
    table = Table.encode(X, y)
    return get_score(name)(table, table.rows)


def test_anova_is_the_f_statistic():
    X, y = load("wine")
    np.testing.assert_allclose(score("anova", X, y).values, f_classif(X, y)[0])


def test_fisher_pools_a_nominal_columns_indicators():
    X, y = random_frame(1, missing=0)
    indicators = pd.get_dummies(X["f2"]).astype(float)
    within = ((indicators - indicators.groupby(y).transform("mean")) ** 2).sum().sum()
    total = ((indicators - indicators.mean()) ** 2).sum().sum()
    assert score("fisher", X, y).values[2] == pytest.approx(total / within - 1)


def test_bns_of_a_word():
    X = pd.DataFrame({"word": [True] * 8 + [False] * 2 + [True] * 3 + [False] * 7})
    found = score("bns", X, [1] * 10 + [0] * 10).values[0]
    assert found == pytest.approx(norm.ppf(0.8) - norm.ppf(0.3))


@pytest.mark.parametrize("name", ["fisher", "anova", "bns"])
def test_a_blank_leaves_other_columns_alone(name):
    X, y = random_frame(2, missing=0)
    before = score(name, X, y).values
    X.iloc[0, 0] = np.nan
    np.testing.assert_array_equal(score(name, X, y).values[1:], before[1:])


def false_keep_rate(name, share, n_values):
    kept = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(400, 60)))
        if n_values:
            X = pd.DataFrame(rng.integers(n_values, size=X.shape)).astype("category")
        kept.append(score(name, X, rng.permutation(400) < share * 400).above_chance)
    return np.mean(kept)


@pytest.mark.parametrize("n_values", [0, 20])
@pytest.mark.parametrize("share", [0.5, 0.05])
@pytest.mark.parametrize("name", ["anova", "bns", "relieff"])
def test_noise_is_seldom_kept(name, share, n_values):
    assert false_keep_rate(name, share, n_values) <= 0.03


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("method", [MRMR, JMI, CMIM])
def test_greedy_order_follows_the_definition(method, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers([2, 3, 4, 5, 3, 40, 2], size=(150, 7))
    y = (X[:, 0] + X[:, 1] + rng.integers(2, size=150)) % 3
    mi = mutual_info_score

    def merit(j):
        if not picks:
            return mi(X[:, j], y)
        if method is MRMR:
            return mi(X[:, j], y) - np.mean([mi(X[:, j], X[:, s]) for s in picks])
        joint = np.array([mi(X[:, j] * 100 + X[:, s], y) for s in picks])
        return joint.sum() if method is JMI else min(joint - [mi(X[:, s], y) for s in picks])

    picks = []
    for _ in range(5):
        picks.append(max((j for j in range(7) if j not in picks), key=merit))
    table = Table.encode(pd.DataFrame(X).astype("category"), y)
    measured = method().measure(table, table.rows)
    for k in (2, 5, 3):
        assert method(k).fit_table(table, table.rows, measured).ranking_[:k].tolist() == picks[:k]


@pytest.mark.parametrize("selector", [FCBF(), FCBF(0.05), MarkovBlanket()], ids=repr)
def test_a_duplicate_is_passed_over(selector):
    X = np.random.default_rng(0).normal(size=(600, 6))
    X[:, 4] = X[:, 1]
    assert clone(selector).fit(X, (X[:, 1] > 0) & (X[:, 3] > 0)).selected_.tolist() == [1, 3]


@pytest.mark.parametrize("selector", EMBEDDED, ids=repr)
def test_indicators_fold_back_into_their_column(selector):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("abcd"))
    X.insert(1, "colour", rng.choice(list("rgbyk"), 300))
    fitted = clone(selector).fit(X, X["colour"].isin(["r", "g"]) & (X["c"] > -0.5))
    assert set(fitted.ranking_[:2]) == {1, 3} <= set(fitted.selected_)


@pytest.mark.parametrize(("name", "count"), [("ionosphere", 23), ("labor", 16), ("sonar", 30)])
def test_pca_keeps_as_many_components_as_weka(name, count):
    X, y = load(name)
    pca = PCA().fit(X, y)
    assert len(pca.describe()["loadings"]) == count
    np.testing.assert_array_equal(pca.transform(X), pca.reduce(table_of(name))[0].values.T)


def test_too_many_loadings_are_cut_to_the_inputs_with_the_largest(monkeypatch):
    pca = PCA().fit(*load("vote"))
    whole = pca.describe()["loadings"]
    monkeypatch.setattr("fslab.selection.pca._DESCRIBED_LOADINGS", 3 * len(whole))
    largest = whole.iloc[:, 2:].abs().max().nlargest(3).index
    assert pca.describe()["loadings"].equals(whole.drop(columns=whole.columns[2:].drop(largest)))


def test_pca_of_a_wide_table_is_its_svd():
    X = np.random.default_rng(0).normal(size=(12, 40))
    u, s, _ = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0, ddof=1))
    scores = PCA(1.0).fit_transform(X, np.arange(12) % 2)
    np.testing.assert_allclose(abs(scores), abs(u * s)[:, :11], atol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reducer", REDUCERS, ids=repr)
def test_only_the_given_rows_count(reducer):
    X, y = random_frame(3, n_rows=120)
    X = X.assign(constant=1.0, blank=np.nan)
    table = Table.encode(X, y)
    part = clone(reducer).fit_table(table, table.rows[:80])
    pd.testing.assert_frame_equal(
        part.transform(X), clone(reducer).fit(X[:80], y[:80]).transform(X)
    )


@pytest.mark.filterwarnings("error", "ignore:.*selected no features")
@pytest.mark.parametrize("reducer", REDUCERS, ids=repr)
def test_tiny_tables(reducer):
    X, y = random_frame(4, n_rows=3, n_classes=2)
    for frame in (X, X[["f0"]], X[["f0"]] * np.nan):
        assert len(clone(reducer).fit_transform(frame, y)) == 3
