"""Permutation importance, recursive elimination and Boruta."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.feature_selection import RFE
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model import Ridge as TheirRidge
from sklearn.metrics import make_scorer, matthews_corrcoef
from sklearn.preprocessing import scale

from fslab.data import Table, load, make_dataset
from fslab.errors import InputError
from fslab.learners import KNN, Encoded, NaiveBayes, RandomForest, Ridge
from fslab.selection import Boruta, PermutationSelector, RecursiveElimination


def xor(seed, numeric=False):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(500, 12)), columns=list("abcdefghijkl"))
    y = (X["c"] > 0) ^ (X["h"] > 0)
    return X.assign(h=np.where(X["h"] > 0, "up", "down")), y + 0.2 * rng.normal(
        size=500
    ) if numeric else y


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize(
    "selector", [RecursiveElimination(), Boruta(), PermutationSelector()], ids=repr
)
def test_an_xor_pair_is_found(selector, numeric):
    assert list(selector.fit_transform(*xor(0, numeric))) == ["c", "h"]


@pytest.mark.parametrize(
    "selector", [RecursiveElimination(KNN()), Boruta(), PermutationSelector()], ids=repr
)
@pytest.mark.parametrize("relation", ["groups", "times"])
def test_what_only_recognises_a_subject_is_not_kept(selector, relation):
    rng, subject = np.random.default_rng(1), np.arange(600) // 6
    X = rng.normal(size=(100, 6))[subject]
    y = (X[:, 0] + 0.5 * rng.normal(size=100)[subject]) > 0
    careful, naive = (clone(selector).fit(X, y, **each) for each in ({relation: subject}, {}))
    assert careful.ranking_[0] == 0 and 0 in careful.selected_
    if isinstance(selector, RecursiveElimination):
        assert careful.path_["score"].max() < 0.9 < naive.path_["score"].max()
    else:
        assert len(careful.selected_) <= 2 and len(naive.selected_) > 4


@pytest.mark.parametrize(
    ("learner", "scoring"),
    [
        (RandomForest(30), "accuracy"),
        (NaiveBayes(), "roc_auc"),
        (NaiveBayes(), make_scorer(matthews_corrcoef)),
    ],
)
def test_permutation_importance_is_scikit_learns(learner, scoring):
    X, y = load("diabetes")
    y, train, test = (y == y.iloc[0]).astype(int), np.arange(500), np.arange(500, 768)
    ours = PermutationSelector(learner, scoring=scoring, cv=[(train, test)], n_repeats=20).fit(X, y)
    model, held_out = clone(learner).fit(X[:500], y[:500]), (X[500:], y[500:])
    theirs = permutation_importance(model, *held_out, scoring=scoring, n_repeats=20, random_state=0)
    error = theirs.importances_std * np.sqrt(2 / 20)
    assert (np.abs(ours.scores_ - theirs.importances_mean) <= 4 * error).all()
    assert ours.ranking_[0] == theirs.importances_mean.argmax()


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
def test_the_standard_error_is_the_spread_over_new_test_rows(scoring):
    made = make_dataset("linear", 300 + 30 * 150, n_relevant=2, n_noise=1, separation=1.5)
    table, fits = Table.encode(made.X, made.y), []
    for test in np.split(np.arange(300, len(made.y)), 30):
        selector = PermutationSelector(NaiveBayes(), scoring=scoring, cv=[(np.arange(300), test)])
        fits.append(selector.fit_table(table, table.rows))
    best = fits[0].ranking_[0]
    spread = np.std([each.scores_[best] for each in fits], ddof=1)
    assert np.mean([each.standard_errors_[best] for each in fits]) == pytest.approx(
        spread, rel=0.35
    )


def test_permutation_keeps_columns_that_share_their_importance_in_a_wide_table():
    made = make_dataset("linear", 150, n_relevant=4, n_redundant=3, n_noise=2000)
    kept = set(PermutationSelector().fit_transform(made.X, made.y))
    true = {*made.relevant, *made.redundant}
    assert len(kept & true) >= 4 and len(kept - true) <= 1


def test_elimination_by_weights_is_scikit_learns():
    X, y = load("residential-building")
    X = X.iloc[:, :25]
    ours = RecursiveElimination(Ridge(3.0), k=1, step=0).fit(X, y)
    theirs = RFE(TheirRidge(3.0), n_features_to_select=1).fit(scale(X), y)
    assert ours.ranking_.tolist() == theirs.ranking_.argsort().tolist()


@pytest.mark.parametrize(
    "learner",
    [
        None,
        RandomForest(20),
        NaiveBayes(),
        Encoded(LogisticRegression()),
        LGBMClassifier(n_estimators=20),
    ],
    ids=repr,
)
def test_of_two_copies_one_goes_early_and_the_other_stays(learner):
    made = make_dataset("linear", 300, n_relevant=3, n_noise=10)
    first, second, _ = made.relevant
    X = made.X.assign(again=made.X[first], fahrenheit=32 - 1.8 * made.X[second])
    fitted = RecursiveElimination(learner, k=3).fit(X, made.y)
    assert set(fitted.get_feature_names_out()) == set(made.relevant)
    assert set(X.columns[fitted.ranking_[-2:]]) == {"again", "fahrenheit"}


def test_the_path_shrinks_its_steps_and_the_fewest_columns_within_tolerance_are_kept():
    X, y = load("wdbc")
    fitted = RecursiveElimination(NaiveBayes(), tolerance=0.02).fit(X, y)
    sizes, scores = fitted.path_["size"], fitted.path_["score"]
    assert sizes[:4].tolist() == [30, 24, 20, 16] and sizes[-3:].tolist() == [2, 1, 0]
    size = sizes[scores >= scores.max() - 0.02].min()
    assert 0 < size < 15 and fitted.selected_.tolist() == sorted(fitted.ranking_[:size])


def test_the_paths_scores_are_not_inflated_by_the_elimination():
    rng, selector = np.random.default_rng(0), RecursiveElimination(Ridge())
    tables = [(rng.normal(size=(60, 300)), rng.normal(size=60)) for _ in range(8)]
    assert np.mean([selector.fit(*each).path_["score"] for each in tables], axis=0).max() < 0


def test_a_learner_without_importances_says_so():
    with pytest.raises(InputError, match="importance=permutation"):
        RecursiveElimination(KNN(), importance="own").fit(*load("iris"))


def test_boruta_keeps_all_relevant_columns_and_no_noise_with_many_values():
    rng, n_false = np.random.default_rng(0), 0
    for seed in range(5):
        made = make_dataset("linear", 400, n_relevant=3, n_redundant=2, n_noise=5, seed=seed)
        X = made.X.assign(
            **{f"zip{n}": pd.Categorical(rng.integers(n, size=400)) for n in (30, 150)}
        )
        X["weak"] = (rng.random(400) < 0.3 + 0.35 * made.y.cat.codes).astype(float)
        fitted, true = Boruta().fit(X, made.y), {*made.relevant, *made.redundant, "weak"}
        kept = set(fitted.get_feature_names_out())
        assert true <= kept and (fitted.p_values_[fitted.selected_] < 0.05).all()
        n_false += len(kept - true)
    assert n_false <= 1


def test_boruta_leaves_tentative_what_it_has_no_time_to_decide():
    X, y = xor(0)
    fitted = Boruta(max_iter=3, keep_tentative=True).fit(X, y)
    assert (
        set(fitted.decisions_) == {"tentative"} and fitted.n_iter_ == 1
    )  # three could decide nothing
    assert len(fitted.selected_) == 12
    assert set(Boruta().fit(X, y).describe()["columns"]["decision"]) >= {"confirmed", "rejected"}
