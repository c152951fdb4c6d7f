import numpy as np
import optuna
import pytest

from fslab.data import WekaKFold, load
from fslab.errors import InputError
from fslab.learners import KNN, NaiveBayes
from fslab.selection import CFS, MRMR, BestFirst, RankSelector, SubsetSelector
from fslab.selection.scores import get_score
from fslab.tuning import TunedSelector


def test_the_default_is_tried_first_and_is_never_beaten_by_less():
    tuned = TunedSelector(RankSelector(), NaiveBayes()).fit(*load("vote"))
    trials = tuned.trials_
    assert np.isnan(trials["margin"][0]) and len(trials) == 25 and "PRUNED" in set(trials["state"])
    assert tuned.best_score_ > trials["score"][0] + 0.02
    assert trials["margin"].max() < tuned.scores_.max()
    best = trials[(trials["state"] == "COMPLETE") & (trials["score"] == tuned.best_score_)]
    assert best.loc[best["n_features"].idxmin(), "margin"] == tuned.best_params_["margin"]


def test_scores_are_computed_once_a_fold_and_subsets_are_tested_once():
    scored, fitted = [], []

    def counted(table, rows):
        scored.append(len(rows))
        return get_score("ig")(table, rows)

    class Counted(NaiveBayes):
        def fit_table(self, table, rows, columns):
            fitted.append((rows.tobytes(), columns.tobytes()))
            return super().fit_table(table, rows, columns)

    TunedSelector(RankSelector(counted), Counted(), n_trials=30).fit(*load("iris"))
    assert len(scored) == 5 + 1 and len(fitted) == len(set(fitted)) <= 5 * 5


def test_a_seed_repeats_and_another_differs():
    first, again, other = (
        TunedSelector(RankSelector(), KNN(), n_trials=12, random_state=seed).fit(*load("glass"))
        for seed in (1, 1, 2)
    )
    assert first.trials_.equals(again.trials_) and not first.trials_.equals(other.trials_)


def test_a_searchs_settings_and_k_can_be_tuned():
    X, y = load("sonar")
    space = {
        "search__direction": ["forward", "backward"],
        "search__patience": {"low": 1, "high": 4},
    }
    tuned = TunedSelector(SubsetSelector(CFS(), BestFirst()), KNN(), space, n_trials=8).fit(X, y)
    assert set(tuned.trials_["search__direction"].dropna()) == {"forward", "backward"}
    folds = WekaKFold(3).split(X, y)
    tuned = TunedSelector(MRMR(), KNN(), {"k": {"low": 1, "high": 500}}, n_trials=8, cv=folds)
    assert tuned.fit(X, y).trials_["k"].max() <= 60


def test_settings_that_the_table_refuses_fail_only_their_trial():
    selector = SubsetSelector(CFS(), BestFirst(), min_features=2)
    tuned = TunedSelector(selector, KNN(), {"max_features": [1, 3]}, n_trials=8).fit(*load("iris"))
    assert set(tuned.trials_["state"]) == {"COMPLETE", "FAIL"} and len(tuned.selected_) >= 2


def test_a_budget_in_seconds_ends_the_trials():
    tuned = TunedSelector(RankSelector(), NaiveBayes(), n_trials=None, timeout=0.05)
    assert len(tuned.fit(*load("iris")).trials_) >= 1


def test_inner_folds_keep_groups_together():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 5)
    X, y = rng.normal(size=(40, 5))[groups], rng.integers(0, 2, 40)[groups]
    tuned = TunedSelector(RankSelector("anova", margin=-1), KNN(), n_trials=3)
    assert tuned.fit(X, y).best_score_ > 0.95 > 0.75 > tuned.fit(X, y, groups=groups).best_score_


def test_the_study_can_be_stored(tmp_path):
    tuned = TunedSelector(RankSelector(), NaiveBayes(), n_trials=12).fit(*load("vote"))
    tuned.save_study(storage := f"sqlite:///{tmp_path}/optuna.db", "vote")
    study = optuna.load_study(study_name="vote", storage=storage)
    assert len(study.trials) == 12 and study.best_value == tuned.best_score_


def test_an_unknown_setting_is_named():
    with pytest.raises(InputError, match="no setting 'margn'"):
        TunedSelector(RankSelector(), KNN(), {"margn": [0, 1]}).fit(*load("iris"))
