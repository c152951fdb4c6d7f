"""What a selector's arguments mean when it holds others, and for a user's own subclass."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from fslab.data import load
from fslab.errors import InputError, TaskError
from fslab.learners import NaiveBayes, Ridge
from fslab.selection import (
    CFS,
    MRMR,
    PCA,
    Forward,
    Hybrid,
    RankSelector,
    SubsetSelector,
    Wrapper,
)
from fslab.selection.base import Selector
from fslab.selection.scores.relieff import relieff
from fslab.tuning import TunedSelector
from tests.support import random_frame, table_of


def holders(learner):
    wrapper = SubsetSelector(Wrapper(learner, cv=2, max_repeats=1), Forward(), k=1)
    tuned = TunedSelector(RankSelector("anova"), learner, n_trials=2, cv=2)
    return wrapper, Hybrid(RankSelector(k=2), wrapper), tuned


@pytest.mark.parametrize(
    ("learner", "n_values"),
    [(NaiveBayes(), 12), (LinearDiscriminantAnalysis(), 12), (Ridge(), 3), (LinearRegression(), 3)],
    ids=repr,
)
def test_whole_numbers_are_what_the_learner_predicts(learner, n_values):
    y = np.arange(120) % n_values
    X = np.random.default_rng(0).normal(size=(120, 3)) + np.outer(y, [0, 2, 0])
    for selector in holders(learner):
        assert 1 in selector.fit(X, y).selected_


def test_a_learner_does_not_turn_prices_into_classes_or_words_into_numbers():
    X = np.random.default_rng(0).normal(size=(120, 3))
    for selector in holders(NaiveBayes()):
        with pytest.raises(InputError, match="looks continuous"):
            selector.fit(X, (1e5 * X[:, 0]).astype(int))
        with pytest.raises(TaskError, match="NaiveBayes is for classification"):
            selector.fit(X, X[:, 0])
    with pytest.raises(TaskError, match="Ridge is for regression"):
        holders(Ridge())[0].fit(X, np.where(X[:, 0] > 0, "a", "b"))


def test_task_overrides_the_rule():
    y = np.arange(120) % 12
    X = pd.DataFrame({"parity": y % 2, "size": y + np.random.default_rng(0).normal(size=120)})
    assert list(RankSelector("anova", k=1).fit_transform(X, y)) == ["size"]
    as_classes = RankSelector("anova", k=1, task="classification")
    assert list(as_classes.fit_transform(X, y)) == ["parity"]
    assert list(Hybrid(as_classes, MRMR()).fit_transform(X, y)) == ["parity"]
    with pytest.raises(InputError, match="Did you mean 'regression'"):
        RankSelector(task="regresion").fit(X, y)


def test_a_hybrid_keeps_the_columns_that_either_stage_names():
    X, y = load("vote")
    worst, weak, best = X.columns[[1, 9, 3]]

    def kept(first=None, **second):
        wrapper = SubsetSelector(CFS(locally_predictive=False), Forward(), **second)
        return set(Hybrid(RankSelector(k=3, keep=first), wrapper).fit_transform(X, y))

    assert kept() == {best}
    assert kept(keep=[worst]) >= {worst, best} and kept(keep=[1]) == kept(keep=[worst])
    assert kept(first=[9]) >= {weak, best}
    assert kept(start=[worst]) >= {worst}
    assert kept(feature_groups=[[best, 9], [1, 0]], min_features=4) >= {best, weak}


def test_tuning_scores_its_trials_with_the_kept_columns():
    tuned = TunedSelector(RankSelector(k=2), NaiveBayes(), {"k": [1]}, n_trials=2, keep=[1])
    tuned.fit(*load("vote"))
    assert tuned.selected_.tolist() == [1, 3] and tuned.trials_["score"].min() < 0.7
    assert tuned.selector.keep is None


def test_a_kept_column_makes_its_copy_redundant_to_mrmr():
    X, y = load("vote")
    X["copy"] = X["physician-fee-freeze"]
    assert "physician-fee-freeze" not in MRMR(3, keep=["copy", 1]).fit_transform(X, y)


def test_a_scores_own_settings():
    table = table_of("iris")
    fitted = RankSelector("relieff", method_params={"n_neighbors": 3}).fit(*load("iris"))
    np.testing.assert_array_equal(fitted.scores_, relieff(table, table.rows, n_neighbors=3).values)
    with pytest.raises(InputError, match="Did you mean 'n_neighbors'"):
        RankSelector("relieff", method_params={"neighbors": 3}).fit(*load("iris"))


def test_only_the_ratios_of_fractional_weights_matter():
    X, y = load("iris")
    weights = np.random.default_rng(0).random(len(y))
    small, large = (RankSelector("chi2").fit(X, y, None, c * weights) for c in (1e-3, 1e3))
    assert len(small.selected_) == 4
    np.testing.assert_allclose(small.scores_, large.scores_)


def test_pca_needs_no_target():
    X, y = load("iris")
    assert PCA().fit_transform(X).equals(PCA().fit_transform(X, y))


def test_only_a_frame_is_screened_and_never_to_nothing():
    X, y = pd.DataFrame({"id": range(40)}), np.arange(40) > 20
    assert RankSelector().fit(X.to_numpy(), y).selected_.tolist() == [0]
    with pytest.raises(InputError, match=r"No column is left\. Set aside 'id' \(a row id\)"):
        RankSelector().fit(X, y)


def test_an_empty_selection_explains_itself():
    X, y = pd.DataFrame({"flat": [1.0] * 20}), np.arange(20) % 2
    with pytest.warns(UserWarning, match="selected no features.*set k"), pytest.raises(ValueError):
        make_pipeline(RankSelector(), LogisticRegression()).fit(X, y)


class MostComplete(Selector):
    """Its ``keep`` is a count, and it takes the target for class codes."""

    def __init__(self, keep=2):
        self.keep = keep

    def measure(self, table, rows):
        commonest = rows[table.y[rows] == np.bincount(table.y[rows]).argmax()]
        return np.isnan(table.values[:, commonest]).mean(axis=1)

    def _choose(self, measured):
        return np.argsort(measured, kind="stable")[: self.keep]


def test_a_subclass_needs_only_measure_and_choose():
    X, _ = random_frame(0, n_rows=120, missing=0)
    X, y = X.assign(f0=np.nan), np.arange(120) % 12
    assert list(MostComplete(3).fit_transform(X, y)) == ["f1", "f2", "f3"]
    assert "f0" in Hybrid(MostComplete(), MostComplete(1), keep=["f0"]).fit_transform(X, y)
    with pytest.raises(TaskError, match="MostComplete is for classification"):
        MostComplete().fit(X, y + 0.5)
    with pytest.raises(InputError, match="cannot use sample_weight"):
        MostComplete().fit(X, y, sample_weight=y + 1)
