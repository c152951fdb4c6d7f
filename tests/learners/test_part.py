import numpy as np
import pytest

from fslab.data import load
from fslab.learners.trees.part import PART
from tests.support import agreement, out_of_fold, random_frame, table_of


def test_agrees_with_weka():
    assert agreement(PART(), "part") >= 0.999


@pytest.mark.parametrize(
    ("name", "published"), [("ionosphere", 91.7), ("labor", 78.9), ("sonar", 80.3)]
)
def test_reproduces_ozturks_table(name, published):
    assert round(100 * np.mean(out_of_fold(PART(), name) == table_of(name).y), 1) == published


def test_prints_rules_with_fractional_coverage():
    assert str(PART().fit(*load("labor"))).splitlines() == [
        "wage-increase-first-year > 2.5 and longterm-disability-assistance = yes"
        " and statutory-holidays > 10: good (25.67/0)",
        "wage-increase-first-year <= 4 and working-hours > 36: bad (19.4/1.58)",
        "otherwise: good (11.93/2.18)",
    ]


@pytest.mark.parametrize("name", ["credit-g", "horse-colic", "soybean"])
def test_votes_on_the_training_rows_add_up_to_the_class_counts(name):
    X, y = load(name)
    model = PART().fit(X, y)
    counts = y.value_counts()[model.classes_]
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=0), counts, atol=1e-3)
    assert model.rules_.conditions.iloc[-1] == 0


def test_huge_weights_on_rows_with_gaps_give_a_finite_list():
    X, y = random_frame(0, missing=0.7)
    weights = 10 ** np.random.default_rng(0).uniform(0, 9, len(y))
    rules = PART().fit(X, y, sample_weight=weights).rules_
    assert len(rules) <= 10 * len(y) + 1
    assert rules.coverage.sum() == pytest.approx(weights.sum(), rel=1e-5)
