"""Loading the estimators that scikit-learn stored before its version 1.10.

That version gave trees categorical splits, and refuses the earlier layout. Such trees are in the
forests of fslab 0.1.0, and in any outside learner that is made of scikit-learn's trees.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
import skops.io  # noqa: F401  (it imports every estimator, which must see the real tree class)
from sklearn.base import BaseEstimator
from sklearn.tree import BaseDecisionTree, _tree

from fslab.data.stored import default_arguments

_Tree: Any = _tree.Tree
#: The attributes that a tree estimator gained. Without categorical features, each is None.
_NEW_ATTRIBUTES = (
    *("categorical_features", "is_categorical_"),
    *("_categorical_encoder", "_categorical_counts", "_preprocessor"),
)


class _AnyTree(_Tree):
    """Takes either layout. It is stored again as a plain tree, in the present one."""

    def __new__(cls, n_features: int, n_classes: Any, n_outputs: int, *n_categories: Any) -> Any:
        numeric = np.full(n_features, -1, np.intp)
        return _Tree.__new__(cls, n_features, n_classes, n_outputs, *n_categories or [numeric])

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored, nodes = state["nodes"], np.zeros(len(state["nodes"]), _tree.NODE_DTYPE)
        nodes["split_kind"] = np.where(stored["left_child"] < 0, -1, 0)  # a leaf, or numeric
        for field in stored.dtype.names:
            nodes[field] = stored[field]
        super().__setstate__(state | {"nodes": nodes})


@contextmanager
def older_scikit_learn() -> Iterator[None]:
    """Within this context, pickle, skops and MLflow's loaders convert such estimators as they load.

    None of them has a hook for that, so scikit-learn's tree class is replaced for the time being.
    Store no model meanwhile.
    """
    set_state = BaseEstimator.__setstate__

    def with_defaults(estimator: Any, state: dict[str, Any]) -> None:
        gained = dict.fromkeys(_NEW_ATTRIBUTES) if isinstance(estimator, BaseDecisionTree) else {}
        cls: type = type(estimator)
        set_state(estimator, default_arguments(cls) | gained | state)

    with (
        patch.object(_tree, "Tree", _AnyTree),
        patch.object(BaseEstimator, "__setstate__", with_defaults),
    ):
        yield
