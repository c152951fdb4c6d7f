import logging.handlers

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
    def n_trials(timeout):
        tuned = TunedSelector(RankSelector(), NaiveBayes(), n_trials=20, timeout=timeout)
        return len(tuned.fit(*load("iris")).trials_)

    assert n_trials(1e-6) <= 2 and n_trials(1000) == 20


def test_settings_are_sampled_jointly(monkeypatch):
    joint, sample = [], optuna.samplers.TPESampler.sample_relative

    def watched(sampler, study, trial, space):
        joint.append(set(space))
        return sample(sampler, study, trial, space)

    monkeypatch.setattr(optuna.samplers.TPESampler, "sample_relative", watched)
    space = {"k": {"low": 1, "high": 4}, "bins": [2, 5]}
    TunedSelector(MRMR(), NaiveBayes(), space, n_trials=10).fit(*load("iris"))
    assert joint[-1] == {"k", "bins"}


@pytest.mark.parametrize(
    "domain", [{"low": 2, "high": 99, "step": 5}, np.arange(2, 16, 5)], ids=str
)
def test_a_space_may_have_steps_or_be_an_array(domain):
    tuned = TunedSelector(RankSelector(), NaiveBayes(), {"k": domain}, n_trials=12)
    assert set(tuned.fit(*load("vote")).trials_["k"][1:]) == {2, 7, 12}


@pytest.mark.parametrize("domain", [{"low": 1, "high": 3, "stp": 2}, [], 3, "all"], ids=str)
def test_a_wrong_space_is_refused(domain):
    with pytest.raises(InputError, match="of k"):
        TunedSelector(RankSelector(), NaiveBayes(), {"k": domain}).fit(*load("iris"))


def test_optunas_log_is_quiet_for_a_fit_and_for_nothing_else(request):
    logged, log = logging.handlers.BufferingHandler(100), logging.getLogger("optuna")
    log.addHandler(logged)
    request.addfinalizer(lambda: log.removeHandler(logged))
    TunedSelector(RankSelector(), NaiveBayes(), n_trials=2).fit(*load("iris"))
    assert not logged.buffer
    optuna.create_study()
    assert logged.buffer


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
