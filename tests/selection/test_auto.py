import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from benchmarks.choice.truth import generated, keeps_noise
from fslab import AutoSelector
from fslab.errors import InputError
from fslab.learners import GradientBoosting, Ridge, RidgeClassifier
from fslab.metrics import get_metric
from fslab.selection.auto.smoothing import smoothed


def clear_table(seed=0, n_rows=400):
    """The class follows the product of a and b, and c. Seven more columns are noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 10)), columns=list("abcdefghij"))
    return X, (2 * np.sign(X["a"] * X["b"]) + X["a"] + 2 * X["c"] > 0).astype(int)


def kept(selector, *data, **more):
    return set(selector.fit(*data, **more).get_feature_names_out())


def test_another_seed_or_column_order_seldom_changes_a_clear_answer():
    X, y = clear_table()
    orders = (X.sample(frac=1, axis=1, random_state=seed) for seed in range(6))
    found = [kept(AutoSelector(random_state=n), each, y) for n, each in enumerate(orders)]
    assert found.count({"a", "b", "c"}) >= 5


def test_noise_gives_nothing():
    shapes = [(60, 300), (200, 8)] * 5
    assert sum(keeps_noise(seed // 2, *shape) for seed, shape in enumerate(shapes)) <= 1


def test_the_learner_suits_the_table():
    assert isinstance(AutoSelector().fit(*clear_table()).learner_, GradientBoosting)
    assert isinstance(AutoSelector().fit(*generated(0, 150)).learner_, Ridge)


def test_a_size_needs_no_new_search_and_threads_change_nothing():
    X, y = generated(2, 200)
    free, two = AutoSelector(n_jobs=1).fit(X, y), AutoSelector(k=2, n_jobs=2).fit(X, y)
    assert set(free.choice(2)[1]) == set(two.selected_) == {0, 1}
    np.testing.assert_array_equal(free.size_scores_, two.size_scores_)


def test_a_wider_tolerance_keeps_fewer():
    X, y = generated(0, 500)
    sizes = [len(kept(AutoSelector(Ridge(), tolerance=each), X, y)) for each in (0.001, 0.05, 0.4)]
    assert sizes[0] >= 4 and sizes[1:] == [3, 1]


def test_k_skips_copies_and_counts_what_must_be_kept():
    X, y = generated(0, 200)
    X = X.assign(twin=3 - X["x0"], flat=1.0)
    assert kept(AutoSelector(Ridge(), 3, keep=["x9"]), X, y) == {"x0", "x1", "x9"}
    assert kept(AutoSelector(Ridge(), 2, keep=["twin"]), X, y) == {"twin", "x1"}
    with pytest.raises(InputError, match="keep names 2"):
        AutoSelector(Ridge(), 1, keep=["x8", "x9"]).fit(X, y)


def test_a_column_that_only_identifies_the_group_is_not_kept():
    rng = np.random.default_rng(0)
    groups = np.arange(400) // 10
    X = pd.DataFrame({"mark": rng.normal(size=40)[groups], "real": rng.normal(size=400)})
    y = X["real"] + rng.normal(size=40)[groups]
    assert kept(AutoSelector(), X, y) == {"mark", "real"}
    assert kept(AutoSelector(), X, y, groups=groups) == {"real"}


def test_smoothing_levels_noise_and_keeps_a_real_step():
    sizes, scores = np.arange(9), np.array([0.5, 0.5, 0.5, 0.9, 0.88, 0.92, 0.88, 0.92, 0.9])
    found = smoothed(sizes, scores, 0.02, get_metric("roc_auc"))
    assert np.ptp(found[3:]) < 0.01 and found[2] < 0.51
    np.testing.assert_allclose(smoothed(sizes, scores, 0.0, get_metric("roc_auc")), scores)


def test_the_ridge_classifier_gives_probabilities_like_a_logistic_regression():
    (X, y), (new, _) = generated(1, 1000), generated(1, 500)
    ours, theirs = (
        m.fit(X, y).predict_proba(new) for m in (RidgeClassifier(), LogisticRegression())
    )
    assert np.abs(ours - theirs).mean() < 0.02
