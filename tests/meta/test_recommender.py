import numpy as np
import pandas as pd
import pytest

from fslab.errors import InputError
from fslab.meta.advice import Adviser
from fslab.meta.assessment import Assessment
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.paper import meta_learner
from fslab.meta.plan import Plan
from fslab.meta.recommender import Recommender
from fslab.meta.regret import FIRST, SINGLE_BEST, Contest, regret_table
from tests.meta.planted import described, planted


def first(base, features, aim="accuracy", learner=None):
    return Adviser(base, features, aim, learner).advise(1)[0]


@pytest.mark.parametrize("aim", ["accuracy", "cost"])
def test_advice_follows_the_meta_features(aim):
    sparse, dense = (first(planted(), described(each), aim) for each in (0.9, 0.1))
    assert (sparse.plan.selector, sparse.n_kept) == ("ig", 5)
    assert 0.05 < sparse.gain < 0.1  # the planted effect, shrunk
    assert all(int(name.split()[1]) % 2 and place <= 2 for name, place, _ in sparse.similar)
    assert (dense.plan.selector, dense.n_kept, dense.gain) == ("none", 20, 0)


def test_few_features_are_worth_a_little_accuracy():
    base = planted(effect=0.01)
    assert first(base, described(0.1)).plan.selector == "none"
    assert first(base, described(0.1), "few").plan.selector != "none"


def test_one_learner():
    advice = Adviser(planted(), described(0.9), "accuracy", "nb").advise(99)
    assert [each.plan.learner for each in advice] == ["nb"] * 4
    with pytest.raises(InputError, match="Did you mean 'c45'"):
        Adviser(planted(), described(0.9), "accuracy", "c4.5")


def test_it_says_what_it_has_not_seen():
    assert not Adviser(planted(), described(0.9), "accuracy").novelties()
    said = Adviser(planted(), described(0.9, attributes=5000), "accuracy").novelties()
    assert "5,000 attributes" in said[0]


def test_one_lucky_result_on_an_easy_table_does_not_win_everywhere():
    base, rare = planted(), Plan("chi2", "ranker", "svm")
    easiest = base.results.loc[[base.results["accuracy"].idxmax()]]
    results = pd.concat([base.results, easiest.assign(plan=[rare])])
    base = KnowledgeBase.of(base.tables, results)
    assert first(base, described(0.1)).plan.selector == "none"
    assert first(base, described(0.1), learner="svm").plan == rare
    assert not regret_table(base).empty


def test_later_plans_cover_for_earlier_ones():
    """Two twins are best on two tables in three, and a third plan on the others."""
    scores = np.array([[0.9, 0.9, 0.6], [0.9, 0.9, 0.6], [0.6, 0.6, 0.9]] * 4)
    tables = pd.DataFrame([described(0.5)] * 12).assign(family=range(12))
    assert Recommender(tables, scores).rank(described(0.5), 3, np.arange(3)) == [0, 2, 1]


def test_regret_picks_on_one_seed_and_scores_on_the_other():
    scores = np.array([[[0.9, 0.8, 0.5]], [[0.6, 0.8, 0.5]]])
    contest = Contest(pd.DataFrame(), scores, np.ones(3, bool))
    assert contest.regret(0, [2]) == pytest.approx(70 - 50)
    assert contest.regret(0, [1]) == pytest.approx(70 - 80)
    assert contest.regret(0, [0, 2]) == pytest.approx(70 - 75)


def test_a_design_never_sees_the_family_that_it_is_tested_on():
    base, tested = planted(8), []
    base.tables.loc["t00", "rows"] = 99

    class Spy:
        def __init__(self, tables, scores):
            assert len(scores) == len(tables) == 6
            self.families = set(tables["family"])

        def rank(self, features, count, among):
            assert features["family"] not in self.families
            tested.append(features.name)
            return list(among[:count])

    Contest.of(base, "accuracy").regrets_of(Spy)
    assert tested == [f"t{number:02}" for number in range(1, 8)]


def test_regret_shows_real_knowledge_and_shuffling_removes_it():
    overall = Assessment.of(planted()).overall
    assert overall.at[SINGLE_BEST, "regret"] > 4
    assert overall.at["no selection", "regret"] == pytest.approx(5, abs=0.3)
    assert overall.at[FIRST, "saved_low"] > 0.9
    assert overall.at[f"shuffled {FIRST}", "saved"] < 0.25


def test_the_papers_row_wise_accuracy_leaks():
    learner = meta_learner(planted(effect=0, noise=0), "accuracy")
    assert learner.n_examples == 24 * 8
    assert learner.row_wise > 0.95
    assert learner.held_out < 0.4
    assert "rows" in learner.tree.to_text()


def test_one_family_is_too_little_to_assess():
    assessment = Assessment.of(planted(2))
    assert assessment.overall.empty
    assert not assessment.meta_learners
    assert list(assessment.files()) == ["regret.csv", "meta.json"]
