import numpy as np
import pandas as pd
import pytest

from fslab.errors import InputError
from fslab.meta import regret
from fslab.meta.active import priorities
from fslab.meta.advice import advise
from fslab.meta.aims import Aim
from fslab.meta.features import NAMES
from fslab.meta.knowledge_base import SHIPPED, KnowledgeBase
from fslab.meta.landmarks import METRICS
from fslab.meta.paper import meta_learner, meta_learners
from fslab.meta.plan import Plan
from fslab.meta.recommender import portfolio
from fslab.meta.similarity import novelties
from tests.meta.planted import PLANS, described, planted


def first(base, features, **aim):
    return advise(base, features, Aim(**aim), 1)[0]


@pytest.mark.parametrize("metric", METRICS)
def test_advice_follows_the_meta_features(metric):
    sparse, dense = (first(planted(80), described(each), metric=metric) for each in (0.9, 0.1))
    assert (sparse.plan.selector, sparse.n_kept) == ("ig", 5)
    assert sparse.gain == pytest.approx(0.1, abs=0.02)  # the planted effect
    assert sparse.low < sparse.gain < sparse.high
    assert sparse.reason.endswith("on 20 of 20 similar tables")
    assert all(int(name.split()[1]) % 2 and place <= 4 for name, place, _ in sparse.similar)
    assert (dense.plan.selector, dense.n_kept, dense.gain, dense.high) == ("none", 20, 0, 0)


def test_no_promise_exceeds_the_room_above_the_baseline():
    easy = described(0.9)
    easy[easy == 0.7] = 0.995
    easy[easy == 0.75] = 1
    for each in advise(planted(effect=0.14), easy, Aim(), 99):
        assert each.low <= each.gain <= each.high <= 0.005 + 1e-9


def test_a_reason_never_cites_a_record_against_the_plan():
    base = KnowledgeBase.read(SHIPPED)
    reasons = [
        each.reason.split()
        for at, aim in enumerate([Aim(), Aim(few=True), Aim(learner="nb")])
        for each in advise(base, base.tables.iloc[at], aim, 99)
    ]
    records = [(int(each[-5]), int(each[-3])) for each in reasons if "similar" in each]
    assert len(records) > 5
    assert all(2 * won > tried for won, tried in records)


def test_few_features_are_worth_a_little_accuracy():
    base = planted(effect=0.01)
    assert first(base, described(0.1)).plan.selector == "none"
    assert first(base, described(0.1), few=True).plan.selector != "none"


def test_one_learner():
    advice = advise(planted(), described(0.9), Aim(learner="nb"), 99)
    assert [each.plan.learner for each in advice] == ["nb"] * 4
    with pytest.raises(InputError, match="Did you mean 'c45'"):
        first(planted(), described(0.9), learner="c4.5")


def test_it_says_what_it_has_not_seen():
    assert not novelties(planted().tables, described(0.9))
    assert "5,000 attributes" in novelties(planted().tables, described(0.9, attributes=5000))[0]


def test_one_lucky_result_on_an_easy_table_does_not_win_everywhere():
    base, rare = planted(), Plan("chi2", "ranker", "svm")
    easiest = base.results.loc[[base.results["accuracy"].idxmax()]]
    base = KnowledgeBase.of(base.tables, pd.concat([base.results, easiest.assign(plan=[rare])]))
    assert first(base, described(0.1)).plan.selector == "none"
    assert first(base, described(0.1), learner="svm").plan == rare


def test_a_plan_that_similar_tables_have_not_tried_comes_last():
    base = planted()
    ig = base.results["plan"].map(lambda each: each.selector == "ig")
    large = base.results["table"] >= "t12"
    base.tables.loc["t12":, "rows"] *= 100
    base = KnowledgeBase.of(base.tables, base.results[~(ig & large)])
    advice = advise(base, described(0.9, rows=30_000), Aim(), 99)
    assert [each.plan.selector for each in advice[-4:]] == ["ig"] * 4


def test_later_plans_cover_for_earlier_ones():
    """Two twins are best on two tables in three, and a third plan on the others."""
    scores = np.array([[0.9, 0.9, 0.6], [0.9, 0.9, 0.6], [0.6, 0.6, 0.9]])
    assert portfolio(scores.mean(axis=0), scores - scores.mean(axis=0), 3) == [0, 2, 1]


def test_advice_never_comes_from_the_family_that_it_is_tested_on(monkeypatch):
    tested, forecast = [], regret.Forecast

    def spy(known, features, metric):
        assert len(known.tables) == known.results["table"].nunique() == 4
        assert features["family"] not in set(known.tables["family"])
        tested.append(features.name)
        return forecast(known, features, metric)

    monkeypatch.setattr(regret, "Forecast", spy)
    regret.outcomes(planted(6))
    assert len(set(tested)) == 6


def test_the_lead_shows_real_knowledge_and_shuffling_removes_it(monkeypatch):
    monkeypatch.setattr(regret, "METRICS", ["accuracy"])
    base = planted(30, noise=0.01)
    found = regret.outcomes(base)
    assert regret.leads(found).set_index("choice").at[regret.FIRST, "lead"] == pytest.approx(
        5, abs=0.5
    )
    assert (regret.promises(found).eval("miss < miss_of_zero")).all()
    base.tables[list(NAMES)] = np.random.default_rng(0).permutation(base.tables[list(NAMES)])
    assert regret.leads(regret.outcomes(base))["lead"].max() < 2


def test_active_learning_prefers_what_is_unknown_and_what_is_quick():
    base = planted()
    rare, usual, slow = (Plan(e, "ranker", "nb") for e in ("ig", "gr", "cfs"))
    results = base.results.assign(accuracy=0.8)
    results.loc[[each.selector == "cfs" for each in results["plan"]], "seconds"] = 10.0
    seldom = results["plan"].map(lambda each: each.selector == "ig") & (results["table"] > "t01")
    base = KnowledgeBase.of(base.tables, results[~seldom])
    worth, seconds = priorities(base, base.tables[2:], PLANS)
    of = dict(zip(PLANS, worth.mean(axis=0), strict=True))
    assert of[rare] > of[usual] > 100 * of[slow]
    assert seconds[:, PLANS.index(slow)] == pytest.approx(10, rel=0.2)


def test_the_papers_row_wise_accuracy_leaks():
    learner = meta_learner(planted(effect=0, noise=0), "accuracy")
    assert learner.n_examples == 24 * 8
    assert learner.row_wise > 0.95
    assert learner.held_out < 0.4
    assert "rows" in learner.tree.to_text()
    assert not meta_learners(planted(2))  # one family is too little
