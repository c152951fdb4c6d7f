import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from fslab.data import make_dataset
from fslab.errors import InputError

KINDS = ["madelon", "linear", "parity", "corral"]


def accuracy(data, names):
    X = data.X[list(names)].astype(float)
    return cross_val_score(KNeighborsClassifier(9), X, data.y, cv=3).mean()


@pytest.mark.parametrize("kind", KINDS)
def test_the_stated_truth_is_true(kind):
    data = make_dataset(kind, 1500, 4, 3, 5)
    assert (data.X.shape, len(data.relevant), len(data.redundant)) == ((1500, 12), 4, 3)
    assert data.relevant != ("x0", "x1", "x2", "x3")
    full = accuracy(data, data.relevant)
    assert full > 0.8
    assert all(accuracy(data, set(data.relevant) - {name}) < full for name in data.relevant)
    correlation = data.X.astype(float).corr()
    assert all(correlation.loc[pair] > 0.98 for pair in data.redundant.items())
    noise = data.X.columns.drop([*data.relevant, *data.redundant])
    strength = np.sort(data.X[noise].astype(float).corrwith(data.y.astype(float)).abs())
    assert strength[-2] < 0.1
    assert (strength[-1] > 0.4) == (kind == "corral")


@pytest.mark.parametrize("kind", KINDS)
def test_without_relevant_columns_there_is_only_noise(kind):
    data = make_dataset(kind, 1500, 0, 0, 4)
    assert data.relevant == ()
    assert accuracy(data, data.X) < 0.55


@pytest.mark.parametrize("kind", ["linear", "friedman"])
def test_a_numeric_target_depends_on_the_relevant_columns_alone(kind):
    data = make_dataset(kind, 3000, 5, 0, 5, task="regression")

    def r2(names):
        return cross_val_score(KNeighborsRegressor(9), data.X[sorted(names)], data.y, cv=3).mean()

    full = r2(data.relevant)
    assert full > 0.75 and r2(data.X.columns.drop(list(data.relevant))) < 0
    assert all(r2(set(data.relevant) - {name}) < full for name in data.relevant)
    assert data.table.target.task == "regression"


def test_the_seed_decides_the_content():
    first, again, other = (make_dataset(seed=seed) for seed in (1, 1, 2))
    assert first.X.equals(again.X)
    assert first.md5 == again.md5 != other.md5


@pytest.mark.parametrize("kind", ["madelon", "linear"])
@pytest.mark.parametrize("n_relevant", [2, 5, 70])
def test_several_classes_are_balanced(kind, n_relevant):
    data = make_dataset(kind, 90, n_relevant, n_classes=3)
    assert data.y.value_counts().tolist() == [30, 30, 30]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "party"}, "Did you mean 'parity'"),
        ({"kind": "parity", "n_classes": 3}, "two classes"),
        ({"kind": "parity", "task": "regression"}, "no regression task"),
        ({"n_relevant": 1, "n_classes": 3}, "more relevant columns"),
        ({"n_relevant": 0, "n_redundant": 1}, "need a relevant one"),
        ({"n_rows": 10**6, "n_noise": 10**5}, "the limits are"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        make_dataset(**settings)
