"""Logistic regression with the same settings on every supported scikit-learn."""

from numbers import Real
from typing import Any

from sklearn.linear_model import LogisticRegression

from fslab.errors import require, unknown


def logistic_regression(C: float = 1.0, **settings: Any) -> LogisticRegression:
    """scikit-learn's ``LogisticRegression``, which from 1.10 on takes ``alpha = 1 / C`` for ``C``.

    The solver is L-BFGS unless another is given, since the default differs between versions.
    """
    require(isinstance(C, Real) and C > 0, f"C must be a positive number, not {C!r}.")
    model = LogisticRegression(solver="lbfgs")
    known = model.get_params()
    for name in settings.keys() - known.keys():
        raise unknown("LogisticRegression setting", name, known)
    return model.set_params(**({"alpha": 1 / C} if "alpha" in known else {"C": C}) | settings)


def l1_logistic_regression(C: float, seed: int) -> LogisticRegression:
    """The same with an L1 penalty. From 1.10 on, coordinate descent takes liblinear's place."""
    model = logistic_regression(C, l1_ratio=1, max_iter=1_000, random_state=seed)
    if "alpha" in model.get_params():
        return model.set_params(solver="auto")
    return model.set_params(solver="liblinear", intercept_scaling=100)  # it penalises the intercept
