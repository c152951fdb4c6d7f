"""The types that a stored model may hold, beyond those that skops trusts anyway."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from fslab.data.stored import STORED_CLASSES

#: Parts of the scikit-learn estimators that fslab's own configs use.
_OUTSIDE = {"numpy.dtype", "sklearn.tree._tree.Tree"}
#: Boosters, which restore themselves from their trees' numbers and run no code that they hold.
_OUTSIDE |= {
    *(f"lightgbm.sklearn.LGBM{kind}" for kind in ("Classifier", "Regressor")),
    *(f"xgboost.sklearn.XGB{kind}" for kind in ("Classifier", "Regressor")),
    *(f"catboost.core.CatBoost{kind}" for kind in ("Classifier", "Regressor")),
    *("lightgbm.basic.Booster", "collections.OrderedDict", "xgboost.core.Booster"),
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    # Histogram boosting checks its input by a partial, whose function must be trusted in its turn.
    *("functools.partial", "sklearn.utils.validation.check_array"),
}


def untrusted_types(names: Iterable[str]) -> Iterator[str]:
    """Those names that are not fslab's estimators, the records of their state, or listed here."""
    for package in ("learners", "selection", "tuning"):
        import_module(f"fslab.{package}")  # which publishes its classes
    return (name for name in names if name not in _OUTSIDE and name not in STORED_CLASSES)
