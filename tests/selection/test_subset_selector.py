"""Every search with every evaluator, and what is written once between them."""

import numpy as np
import pytest

from fslab.data import load
from fslab.errors import InputError
from fslab.learners import NaiveBayes
from fslab.selection import (
    CFS,
    Annealing,
    AntColony,
    Backward,
    Beam,
    BestFirst,
    Consistency,
    Exhaustive,
    Floating,
    Forward,
    FuzzyRough,
    Genetic,
    ParticleSwarm,
    RandomSearch,
    Ranker,
    SubsetSelector,
    Tabu,
    Wrapper,
)
from tests.support import random_frame

SEARCHES = [
    Forward(),
    Backward(),
    Ranker(),
    BestFirst(),
    BestFirst("backward"),
    BestFirst("bidirectional"),
    Floating(),
    Floating("backward"),
    Beam(),
    Beam(direction="backward"),
    Genetic(),
    ParticleSwarm(generations=20),
    Annealing(steps=150),
    Annealing(steps=150, temperature=0),
    Tabu(),
    AntColony(generations=15),
    Exhaustive(),
    RandomSearch(300),
]
EVALUATORS = [CFS(False), Consistency(), FuzzyRough(), Wrapper(NaiveBayes(), max_repeats=2)]
every_search = pytest.mark.parametrize("search", SEARCHES, ids=repr)


def fit(search, evaluator=None, seed=0, **settings):
    X, y = random_frame(seed, n_rows=120, n_columns=8)
    return SubsetSelector(evaluator or CFS(), search, **settings).fit(X, y)


def kept(selector):
    return tuple(selector.get_feature_names_out())


@every_search
@pytest.mark.parametrize("evaluator", EVALUATORS, ids=repr)
def test_every_pair_returns_its_best_subset_at_any_thread_count(search, evaluator):
    one, two = (fit(search, evaluator, n_jobs=n_jobs) for n_jobs in (1, 2))
    history = one.history_.set_index("features")["merit"]
    assert history.index.is_unique
    assert history[[kept(one)]].item() == pytest.approx(history.max(), abs=1e-5)
    assert one.merit_ == pytest.approx(history.max(), abs=1e-5)
    assert one.merit_ > 0.9 * fit(Exhaustive(), evaluator).merit_
    assert one.history_.equals(two.history_)


@every_search
@pytest.mark.parametrize("seed", range(3))
def test_forced_columns_groups_and_sizes_hold(search, seed):
    groups = [["f1", "f2"], [2, 3]]
    limits = {"min_features": 3, "max_features": 5}
    selector = fit(search, seed=seed, keep=["f7"], feature_groups=groups, **limits)
    assert 3 <= len(kept(selector)) <= 5
    for subset in [kept(selector), *selector.history_["features"]]:
        assert "f7" in subset and len({"f1", "f2", "f3"} & set(subset)) in (0, 3)


@every_search
@pytest.mark.parametrize("start", [None, ["f0"], list(range(7))])
@pytest.mark.parametrize("k", [1, 4, 8, 20])
def test_k_is_exact(search, start, k):
    assert len(kept(fit(search, k=k, start=start))) == min(k, 8)


@every_search
def test_a_budget_returns_the_best_so_far(search):
    selector = fit(search, CFS(False), max_evaluations=7)
    assert selector.exhausted_ and len(selector.history_) == 7
    assert selector.merit_ == pytest.approx(selector.history_["merit"].max())
    assert len(kept(fit(search, max_evaluations=2, k=3))) == 3


@every_search
def test_a_full_memo_costs_evaluations_but_changes_no_result(search, monkeypatch):
    roomy = fit(search, Consistency())
    monkeypatch.setattr("fslab.selection.engine.memo.CAPACITY", 10)
    cramped = fit(search, Consistency())
    assert (kept(cramped), cramped.merit_) == (kept(roomy), roomy.merit_)
    assert set(cramped.history_["features"]) == set(roomy.history_["features"])
    if isinstance(search, Annealing):  # it keeps coming back
        assert cramped.n_evaluations_ > roomy.n_evaluations_


@every_search
def test_a_search_evaluates_its_start_set_first(search):
    assert fit(search, start=["f1", "f4"]).history_["features"][0] == ("f1", "f4")


def test_a_budget_in_seconds_ends_an_endless_search():
    selector = SubsetSelector(CFS(), Exhaustive(), max_seconds=0.05).fit(*load("sonar"))
    assert selector.exhausted_ and len(selector.selected_)


def test_a_hopeless_exhaustive_search_is_refused():
    with pytest.raises(InputError, match="exhaustive search of 60 features"):
        SubsetSelector(CFS(), Exhaustive()).fit(*load("sonar"))


def test_a_very_wide_table_refuses_a_backward_search_and_cuts_a_ranking_short():
    X, y = np.random.default_rng(0).normal(size=(30, 20_000)), np.arange(30) % 2
    with pytest.raises(InputError, match="backward search of 20,000 features"):
        SubsetSelector(CFS(), BestFirst("backward")).fit(X, y)
    selector = SubsetSelector(CFS(), Ranker()).fit(X, y)
    assert 100 < len(selector.ranking_) < 1000 and len(selector.record_.merit) < 101_000


def test_focus_finds_the_parity_bits_and_stops():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (300, 12)).astype(bool)
    selector = SubsetSelector(Consistency(), Exhaustive()).fit(X, X[:, 2] ^ X[:, 5] ^ X[:, 9])
    assert selector.selected_.tolist() == [2, 5, 9] and selector.n_evaluations_ < 400


def test_backward_search_may_keep_everything():
    X, y = load("car")
    assert SubsetSelector(Consistency(), Backward()).fit(X, y).get_support().all()


@pytest.mark.parametrize("search", [Forward(), Backward(), BestFirst(), Exhaustive()], ids=repr)
def test_ties_go_to_fewer_and_earlier_columns(search):
    X, y = load("iris")
    X = X.iloc[:, [3, 3, 3]].set_axis(["a", "b", "c"], axis=1)
    assert kept(SubsetSelector(Consistency(), search).fit(X, y)) == ("a",)


def test_the_ranker_gives_the_order_of_forward_entry():
    ranking = fit(Ranker(), CFS(False)).ranking_
    assert sorted(ranking) == list(range(8))
    for k in (1, 3, 5):
        assert fit(Forward(), CFS(False), k=k).selected_.tolist() == sorted(ranking[:k])


def test_an_unknown_column_is_named():
    with pytest.raises(InputError, match=r"no column 'f77'\. Did you mean 'f7'"):
        fit(Forward(), keep=["f77"])


@pytest.mark.parametrize("search", [Tabu(), AntColony()], ids=repr)
def test_a_metaheuristic_leaves_the_optimum_at_which_a_greedy_search_stops(search):
    greedy, ours = (
        SubsetSelector(Wrapper(NaiveBayes()), each).fit(*load("sonar")).merit_
        for each in (Forward(), search)
    )
    assert ours > greedy + 0.04
