import numpy as np
import pytest
from scipy.special import expit

from fslab.data.table import Table
from fslab.errors import InputError
from fslab.learners import MLP
from fslab.learners.mlp.backpropagation import logistic
from tests.support import accuracy_lead, assert_fast_path_is_exact, out_of_fold, random_frame, weka


def test_is_as_accurate_as_weka():
    assert accuracy_lead(MLP(), "mlp") >= -0.5


@pytest.mark.parametrize("name", ["iris", "labor", "hepatitis"])
def test_follows_weka_row_for_row(name):
    assert np.mean(out_of_fold(MLP(), name) == weka(name)["learners"]["mlp"]["predicted"]) > 0.98


def test_logistic_is_accurate():
    nets = np.linspace(-60, 60, 2001)
    np.testing.assert_allclose([logistic(net) for net in nets], expit(nets), rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_fast_path_is_exact(seed):
    assert_fast_path_is_exact(MLP(n_epochs=50), seed)


def test_each_lane_has_the_weights_of_its_lone_fit():
    table = Table.encode(*random_frame(0, n_columns=8))
    alone = [MLP().fit_table(table, table.rows, table.columns[j:]).model_ for j in range(8)]
    together = MLP()._learn_together(table, table.rows, [each.encoding for each in alone])
    for model, network in zip(alone, together, strict=True):
        np.testing.assert_array_equal(network.hidden, model.network.hidden)
        np.testing.assert_array_equal(network.output, model.network.output)


@pytest.mark.parametrize("setting", ["n_hidden", "learning_rate", "momentum", "n_epochs"])
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=setting):
        MLP(**{setting: -1}).fit(*random_frame(0))
