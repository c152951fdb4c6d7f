import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor

from fslab.data import Table
from fslab.learners import NaiveBayes, Ridge, RidgeClassifier
from fslab.learners.base import BaseLearner
from tests.support import random_frame


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learner", [NaiveBayes(), Ridge(), RidgeClassifier()], ids=repr)
def test_replacing_a_term_gives_what_predicting_again_gives(learner, seed):
    rng = np.random.default_rng(seed)
    X, y = random_frame(seed, n_rows=150, n_classes=2 + seed % 2)
    y = np.unique(y, return_inverse=True)[1] + rng.random(150) if is_regressor(learner) else y
    table = Table.encode(X, y)
    fitted, test = table.columns[[4, 0, 3, 1]], table.rows[100:]
    model = clone(learner).fit_table(table, table.rows[:100], fitted)
    given = table, test, rng.choice(table.rows, (3, 50))

    fast, plain = (
        each.shuffle_predictor(model, *given)(table.columns[1:])
        for each in (type(model), BaseLearner)
    )
    assert_allclose(fast.values, plain.values, atol=1e-12)
    assert_allclose(fast.proba, plain.proba, atol=1e-12)
    assert np.ptp(np.dstack(fast), axis=0).any()
    unused = np.dstack(fast)[3]  # so that rounding cannot pass for an effect
    assert_array_equal(unused, np.column_stack(model.predict_table(table, test)))
