import numpy as np
import pandas as pd
import pytest

from fslab.data.grouping import find_groups
from fslab.data.target import Target


def groups_in(frame, y):
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    return find_groups(frame, frame.columns, Target.encode(y))


def visits(seed, n_subjects=60, n_visits=5):
    """Noise columns, each row's subject, and a number for each subject."""
    rng = np.random.default_rng(seed)
    subject = rng.permutation(np.repeat(range(n_subjects), n_visits))
    noise = pd.DataFrame(rng.normal(size=(len(subject), 3)), columns=list("abc"))
    return noise, subject, rng.normal(size=n_subjects)[subject]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize(
    ("name", "spell"),
    [("customer_id", float), ("patient", "P{}".format), ("who", "u{}".format), ("cust", float)],
)
def test_a_repeated_id_that_fixes_the_target_names_the_groups(seed, numeric, name, spell):
    X, subject, level = visits(seed)
    y = np.exp(2 * level + 0.3 * X["a"]) if numeric else level > 0
    found = groups_in(X.assign(**{name: [spell(1000 + 7 * each) for each in subject]}), y)
    assert (found.subject, found.n_copies) == (name, 0)
    assert pd.factorize(found.codes)[0].tolist() == pd.factorize(subject)[0].tolist()


@pytest.mark.parametrize("seed", range(10))
def test_useful_columns_stay_features(seed):
    X, subject, level = visits(seed, 12, 40)
    mixed = level + 1.5 * np.random.default_rng(seed + 99).normal(size=len(X)) > 0
    assert groups_in(X.assign(store_id=subject), mixed) is None

    X, subject, level = visits(seed)
    assert groups_in(X.assign(age=subject), subject > 25) is None
    models = ["".join(chr(97 + int(digit)) for digit in str(each)) for each in subject]
    assert groups_in(X.assign(model=models), level) is None


def test_copies_are_grouped_and_joined_with_subjects():
    X, subject, level = visits(0)
    thrice = pd.concat([X] * 3, ignore_index=True)
    found = groups_in(thrice, np.tile(X["a"] > 0, 3))
    assert (found.subject, found.n_copies) == (None, 600)
    assert (found.codes.reshape(3, -1) == found.codes[:300]).all()

    both = groups_in(thrice.assign(user=np.r_[subject, subject + 60, subject]), np.tile(level, 3))
    assert both.subject == "user" and both.codes.max() == 59


def test_an_oversampled_rare_class_is_grouped():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 3)), columns=list("abc"))
    rows = np.r_[range(5000), range(20)]
    assert groups_in(X.iloc[rows], rows < 20).n_copies == 20


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("n_columns", "n_values"), [(3, 2), (8, 2), (14, 2), (2, 50), (4, 6)])
def test_rows_that_repeat_by_chance_are_left_alone(seed, n_columns, n_values):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(n_values, size=(1000, n_columns))).add_prefix("x")
    assert X.duplicated().sum() > 10
    assert groups_in(X, rng.random(1000) < 0.3) is None
    assert groups_in(X.assign(twin=X["x0"]), rng.random(1000) < 0.3) is None
