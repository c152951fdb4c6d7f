"""Logistic regression with the usual setting ``C``, which scikit-learn has deprecated."""

from numbers import Real
from typing import Any

from sklearn.linear_model import LogisticRegression

from fslab.errors import require, unknown


def logistic_regression(C: float = 1.0, **settings: Any) -> LogisticRegression:
    """scikit-learn's ``LogisticRegression`` with ``alpha = 1 / C``, by default with L-BFGS."""
    require(isinstance(C, Real) and C > 0, f"C must be a positive number, not {C!r}.")
    model = LogisticRegression(solver="lbfgs")
    known = model.get_params()
    for name in settings.keys() - known.keys():
        raise unknown("LogisticRegression setting", name, known)
    return model.set_params(**{"alpha": 1 / C} | settings)


def l1_logistic_regression(C: float, seed: int) -> LogisticRegression:
    """The same with an L1 penalty."""
    return logistic_regression(C, l1_ratio=1, solver="auto", max_iter=1_000, random_state=seed)
