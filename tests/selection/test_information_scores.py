import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from fslab.data import load
from fslab.errors import InputError
from fslab.selection.ranking import RankSelector
from fslab.selection.statistics.association import _shuffled_moments
from tests.support import NAMES, table_of, weka

SCORES = ["ig", "gr", "su", "chi2"]


@pytest.mark.parametrize("name", NAMES)
def test_scores_are_wekas(name):
    table = table_of(name)
    for score in SCORES:
        ours = RankSelector(score).fit_table(table, table.rows).scores_
        rel = 1e-6 if score == "chi2" else 0
        assert ours == pytest.approx(weka(name)["scores"][score], abs=1e-6, rel=rel)


def rare_class_table(seed, n_rows=2000):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) < n_rows // 100
    signal = rng.random(n_rows) < np.where(y, 0.6, 0.1)
    return pd.DataFrame({"noise": pd.Categorical(rng.integers(0, 20, n_rows)), "real": signal}), y


@pytest.mark.parametrize("score", SCORES)
def test_auto_drops_many_valued_noise_and_keeps_a_predictor_of_a_rare_class(score):
    kept = [RankSelector(score).fit(*rare_class_table(seed)).get_support() for seed in range(100)]
    noise, real = np.mean(kept, axis=0)
    assert noise <= 0.03 and real >= 0.98


def test_chance_moments_match_shuffling():
    rng = np.random.default_rng(0)
    a, b = np.repeat(range(5), [3, 5, 10, 12, 20]), np.repeat(range(3), [4, 16, 30])

    def counts():
        return np.bincount(3 * a + rng.permutation(b), minlength=15).reshape(5, 3).astype(float)

    shuffled = [chi2_contingency(counts()).statistic for _ in range(4000)]
    mean, variance = _shuffled_moments(np.pad(counts(), (0, 1)))
    assert mean == pytest.approx(np.mean(shuffled), rel=0.03)
    assert variance == pytest.approx(np.var(shuffled), rel=0.1)


def test_a_margin_is_strict_and_k_overrides_it():
    X, y = load("labor")
    scores = RankSelector("ig").fit(X, y).scores_
    assert RankSelector("ig", margin=0).fit(X, y).get_support().tolist() == list(scores > 0)
    assert RankSelector("ig", margin=9, k=3).fit_transform(X, y).shape == (57, 3)


def test_rank_order_puts_the_best_column_first():
    X, y = load("vote")
    selector = RankSelector("ig", k=5, rank_order=True).fit(X, y)
    best = X.columns[np.argsort(-selector.scores_)[:5]].tolist()
    assert list(selector.transform(X)) == list(selector.get_feature_names_out()) == best


def test_a_mistyped_score_suggests_the_closest():
    with pytest.raises(InputError, match="Did you mean 'chi2'"):
        RankSelector("chi").fit(*load("iris"))
