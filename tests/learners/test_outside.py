"""Outside learners, above all the boosters, take the table as it is."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import clone, is_regressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor

from fslab.data import Table
from fslab.errors import InputError
from fslab.kernels.threads import using_threads
from fslab.learners.encoded import as_learner
from fslab.selection import Forward, RankSelector, SubsetSelector, Wrapper
from fslab.tuning import TunedSelector

CLASSIFIERS, REGRESSORS = (
    [
        lightgbm(n_estimators=8, learning_rate=0.5, min_child_samples=3, min_data_per_group=3),
        xgboost(n_estimators=8, learning_rate=0.5),
        catboost(iterations=8, learning_rate=0.5, depth=3, one_hot_max_size=10),
        histogram(max_iter=8, learning_rate=0.5, min_samples_leaf=3),
    ]
    for lightgbm, xgboost, catboost, histogram in (
        (LGBMClassifier, XGBClassifier, CatBoostClassifier, HistGradientBoostingClassifier),
        (LGBMRegressor, XGBRegressor, CatBoostRegressor, HistGradientBoostingRegressor),
    )
)
GAPS, KIND = 'gaps [x] <1>, "a"', "kind: {é}"


def each_of(*estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda each: type(each).__name__)


@pytest.fixture(autouse=True)
def no_files_or_chatter(tmp_path, monkeypatch, capfd, recwarn):
    monkeypatch.chdir(tmp_path)
    with using_threads(1):
        yield
    assert not list(tmp_path.iterdir())
    assert not any(capfd.readouterr())
    assert not [str(each.message) for each in recwarn]


@pytest.fixture
def X():
    """Only the gaps of one column matter. Its known values are mostly their own mean."""
    rng = np.random.default_rng(0)
    values = rng.permutation(np.repeat([np.nan, 0, -1, 1], [60, 80, 5, 5]))
    kind = pd.Categorical(rng.choice(["u", "v", "w", None], 150), ["never", "u", "v", "w"])
    blanks = {"blank": np.nan, "no kind": pd.Categorical([None] * 150, ["u"])}
    return pd.DataFrame({"constant": 1.0, KIND: kind, GAPS: values, **blanks})


@each_of(*CLASSIFIERS, *REGRESSORS, DecisionTreeClassifier())
def test_a_wrapper_keeps_a_column_whose_gaps_are_the_signal(estimator, X):
    y = X[GAPS].isna() * 2.5 if is_regressor(estimator) else X[GAPS].isna()
    selector = SubsetSelector(Wrapper(estimator, cv=2, max_repeats=1), Forward(), k=1).fit(X, y)
    assert selector.get_feature_names_out().tolist() == [GAPS]
    assert selector.merit_ > 0.98


@each_of(*CLASSIFIERS)
@pytest.mark.parametrize(
    "labels", [["z", "a b", "é", "1"], [30, -1, 7, 7], [True, False, True, False]], ids=str
)
def test_any_labels_are_learned_from_categories(estimator, labels, X):
    y = np.array(labels)[X[KIND].cat.codes.clip(0)]
    model = as_learner(estimator).fit(X, y)
    assert list(model.model_.categories.known) == [1, 3, 4]
    np.testing.assert_array_equal(model.predict(X), y)
    np.testing.assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)
    unseen, blank = (model.predict_proba(X.assign(**{KIND: v})) for v in ("never", None))
    np.testing.assert_array_equal(unseen, blank)


@each_of(*CLASSIFIERS)
def test_a_class_may_be_absent_from_a_fold(estimator, X):
    table = Table.encode(X, X[KIND].astype(object).fillna("none"))
    train = table.rows[table.y != 1]
    labels, proba = (
        as_learner(estimator)
        .fit_table(table, train, table.columns)
        .predict_table(table, table.rows)
    )
    np.testing.assert_array_equal(labels[train], table.y[train])
    assert not proba[:, 1].any()


@each_of(*CLASSIFIERS, *REGRESSORS)
def test_tuning_takes_a_booster(estimator, X):
    y = (X[KIND] == "v") * 2.5 if is_regressor(estimator) else X[KIND] == "v"
    tuned = TunedSelector(RankSelector(), estimator, n_trials=2, cv=2).fit(X, y)
    assert KIND in tuned.get_feature_names_out()


WEIGHTS = {"rare": 100, "usual": 1, "absent": 5}


@each_of(
    LogisticRegression(class_weight=WEIGHTS),
    make_pipeline(StandardScaler(), LGBMClassifier(n_estimators=20, class_weight=WEIGHTS)),
    HistGradientBoostingClassifier(max_iter=20, class_weight={"rare": 100}),
    CatBoostClassifier(iterations=20, class_weights=WEIGHTS),
)
def test_class_weights_go_by_label(estimator):
    X, y = np.arange(100.0)[:, None] % 2, np.where(np.arange(100) < 10, "rare", "usual")
    assert set(clone(as_learner(estimator)).fit(X, y).predict(X)) == {"rare"}


def test_a_wrapper_of_catboost_with_class_weights_can_be_cloned():
    wrapper = Wrapper(CatBoostClassifier(class_weights=WEIGHTS), cv=2)
    cloned = clone(wrapper)
    assert cloned.learner is not wrapper.learner and cloned.cv == 2
    assert cloned.learner.get_params() == {"class_weights": WEIGHTS}


def test_a_weight_for_a_misspelt_class_is_refused(X):
    with pytest.raises(InputError, match="Did you mean 'True'"):
        as_learner(LGBMClassifier(class_weight={"ture": 9})).fit(X, X[GAPS].isna())


@each_of(*CLASSIFIERS, LogisticRegression())
def test_row_weights_reach_the_estimator(estimator):
    X, y = np.arange(100.0)[:, None] % 2, np.arange(100) < 10
    assert as_learner(estimator).fit(X, y, sample_weight=1 + 99 * y).predict(X).all()


@each_of(
    HistGradientBoostingClassifier(max_iter=2),
    XGBClassifier(n_estimators=2, tree_method="exact"),
    CatBoostClassifier(iterations=2, cat_features=["code"], verbose=False),
)
def test_a_column_may_have_hundreds_of_values(estimator):
    X = pd.DataFrame({"code": pd.Categorical(np.arange(900) % 300), "x": np.arange(900) % 7})
    assert as_learner(estimator).fit(X, X.x > 3).score(X, X.x > 3) == 1
