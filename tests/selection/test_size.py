import pytest

from fslab.data import load
from fslab.errors import InputError
from fslab.learners import RandomForest
from fslab.selection import (
    CFS,
    MRMR,
    AutoSelector,
    Forward,
    RankSelector,
    RecursiveElimination,
    SubsetSelector,
)

SELECTORS = [
    RankSelector(),
    MRMR(),
    RecursiveElimination(RandomForest(5)),
    SubsetSelector(CFS(locally_predictive=False), Forward()),
    AutoSelector(RandomForest(5)),
]


@pytest.mark.parametrize("selector", SELECTORS, ids=lambda each: type(each).__name__)
def test_k_may_be_a_share(selector):
    X, y = load("wine")
    for k, expected in ((0.3, 4), (0.01, 1)):
        assert selector.set_params(k=k).fit(X, y).get_support().sum() == expected
    for k in (0.0, 1.0, 2.5, True):
        with pytest.raises(InputError, match="k must be"):
            selector.set_params(k=k).fit(X, y)
