import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import (
    RFE,
    RFECV,
    SelectFromModel,
    SelectKBest,
    VarianceThreshold,
    chi2,
    f_regression,
)
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from fslab.data import load
from fslab.errors import InputError, TaskError
from fslab.selection import RankSelector, as_selector

OUTSIDE = [
    SelectKBest(chi2, k=4),
    RFE(DecisionTreeClassifier(random_state=0), n_features_to_select=3),
    SelectFromModel(DecisionTreeClassifier(class_weight={"a": 5}, random_state=0)),
    VarianceThreshold(1),
]


@pytest.mark.parametrize("outside", OUTSIDE, ids=lambda each: type(each).__name__)
def test_numeric_columns_are_chosen_as_by_the_selector_itself(outside):
    X, y = load("wine")
    y = np.array([*"abc"])[y.cat.codes]
    ours, theirs = as_selector(outside).fit(X, y), outside.fit(X, y)
    assert 0 < len(ours.selected_) < X.shape[1]
    np.testing.assert_array_equal(ours.get_support(), theirs.get_support())


def test_a_nominal_column_with_gaps_is_kept_whole():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.normal(size=200), "colour": rng.choice([*"rgb", None], 200)})
    fitted = as_selector(SelectKBest(k=1)).fit(X, X["colour"] == "g")
    assert fitted.transform(X).equals(X[["colour"]]) and fitted.scores_.argmax() == 1


def test_the_task_follows_the_score_or_model():
    X, y = load("wine-quality-red")
    y = y.astype(int)
    ours = as_selector(SelectKBest(f_regression, k=3)).fit(X, y)
    np.testing.assert_allclose(ours.scores_, f_regression(X, y)[0])
    assert len(as_selector(SelectFromModel(Lasso(0.1))).fit(X, y).selected_)
    with pytest.raises(TaskError, match="f_regression"):
        as_selector(SelectKBest()).fit(X, y + 0.5)
    with pytest.raises(TaskError, match="LogisticRegression is for classification"):
        as_selector(RFE(LogisticRegression())).fit(X, y + 0.5)


def test_inner_folds_keep_groups_together():
    X, y = load("iris")
    groups = np.arange(len(y)) // 5
    fitted = as_selector(RFECV(DecisionTreeClassifier(), cv=3)).fit(X, y, groups=groups)
    assert len(fitted.estimator_.cv) == 3
    assert not any({*groups[train]} & {*groups[test]} for train, test in fitted.estimator_.cv)


def test_only_selectors_are_taken():
    own = RankSelector()
    assert as_selector(own) is own
    with pytest.raises(InputError, match="LogisticRegression is not a selector"):
        as_selector(LogisticRegression())
