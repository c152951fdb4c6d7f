"""A random forest of scikit-learn's trees, on nominal columns and missing values."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array
from sklearn import config_context
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from fslab.data.dense import DenseEncoding
from fslab.data.table import INDEX, Table
from fslab.errors import InputError, require_count
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import map_blocks
from fslab.learners.base import Prediction, WeightedLearner

#: Roughly the elementary steps that one row costs one tree, to grow and to predict.
GROWING_STEPS, PREDICTING_STEPS = 200, 30
#: A heavy row enters the bootstrap as at most this many copies, which share its weight.
MAX_COPIES = 20


class Forest(NamedTuple):
    """Trees that read the encoding's matrix. Each tree's ``random_state`` gives its bootstrap."""

    encoding: DenseEncoding
    trees: list[DecisionTreeClassifier]


class RandomForest(WeightedLearner):
    """Breiman's random forest, as scikit-learn grows it, behind one-hot encoding.

    Missing values are left to the trees. Probabilities depend neither on the number of threads
    nor on the order of the training rows.

    Parameters
    ----------
    n_estimators : int, default=100
    criterion : {"gini", "entropy"}, default="gini"
    max_features : {"sqrt", "log2"}, int, float or None, default="sqrt"
        How many of the encoded columns each split tries.
    max_depth : int or None, default=None
    min_samples_leaf : int or float, default=1
    random_state : int, RandomState or None, default=1
    n_jobs : int or None, default=None
        Threads. None uses all that are free.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        require_count("n_estimators", self.n_estimators)
        try:
            self._tree(None).fit([[0.0]], [0])
        except ValueError as error:
            raise InputError(str(error).replace("DecisionTreeClassifier", "RandomForest")) from None

    def _tree(self, random_state: Any) -> DecisionTreeClassifier:
        return DecisionTreeClassifier(
            criterion=self.criterion,
            max_features=self.max_features,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            random_state=random_state,
        )

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Forest:
        encoding = DenseEncoding.fit(table, rows, columns, impute=False, scale=False)
        X, y = encoding.transform(table, rows, np.float32), table.y[rows]
        urn, weights = _urn(X, y, table.weights[rows])
        has_gaps = bool(np.isnan(X).any())  # a tree finds them only while it checks its input
        X = csc_array(X) if encoding.mostly_zeros and not has_gaps else np.asfortranarray(X)
        seeder = np.random.RandomState(as_seed(self.random_state) % 2**32)
        seeds = seeder.randint(2**31 - 1, size=self.n_estimators).tolist()

        def grow(start: int, stop: int) -> list[DecisionTreeClassifier]:
            trees, rng = [], np.random.RandomState()  # far cheaper to reseed than to make
            with config_context(skip_parameter_validation=True):
                for seed in seeds[start:stop]:
                    counts = _bootstrap(rng, seed, urn, len(rows))
                    rng.seed(seed)
                    tree = self._tree(rng).fit(X, y, counts * weights, check_input=has_gaps)
                    tree.random_state = seed
                    trees.append(tree)
            return trees

        groves = map_blocks(grow, len(seeds), GROWING_STEPS * len(rows))
        return Forest(encoding, [tree for grove in groves for tree in grove])

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        encoding, trees = self.model_
        votes = np.zeros((len(rows), table.n_classes))

        def vote(start: int, stop: int) -> None:
            X = encoding.transform(table, rows[start:stop], np.float32)
            total = np.zeros((len(X), len(trees[0].classes_)))
            for tree in trees:
                total += _leaf_shares(tree, X)
            votes[start:stop, trees[0].classes_] = total

        map_blocks(vote, len(rows), PREDICTING_STEPS * len(trees))
        return votes

    def out_of_bag(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Prediction:
        """Fit one forest, and predict each row by the trees whose bootstraps left it out.

        A row that every tree drew gets the class frequencies.
        """
        fitted = clone(self).fit_table(table, rows, columns)
        votes = np.zeros((len(rows), table.n_classes))
        if fitted.model_ is not None:
            encoding, trees = fitted.model_
            X, rng = encoding.transform(table, rows, np.float32), np.random.RandomState()
            urn, _ = _urn(X, table.y[rows], table.weights[rows])
            total = np.zeros((len(X), len(trees[0].classes_)))
            for tree in trees:
                unseen = np.flatnonzero(_bootstrap(rng, tree.random_state, urn, len(rows)) == 0)
                total[unseen] += _leaf_shares(tree, X[unseen])
            votes[:, trees[0].classes_] = total
        votes[~votes.any(axis=1)] = fitted.class_weights_
        return Prediction(votes.argmax(axis=1).astype(INDEX), votes / votes.sum(axis=1)[:, None])


def _urn(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions that bootstraps draw from, and each row's weight for one draw.

    Rows go in by content, once for each unit of weight, so weighing a row is repeating it.
    """
    contents = X.view(np.dtype((np.void, X.shape[1] * X.itemsize))).ravel()
    order = np.argsort(contents, kind="stable")
    order = order[np.argsort(y[order], kind="stable")]
    copies = np.ceil(weights).clip(0, MAX_COPIES).astype(INDEX)
    return np.repeat(order, copies[order]), weights / np.maximum(copies, 1)


def _bootstrap(rng: np.random.RandomState, seed: int, urn: np.ndarray, n_rows: int) -> np.ndarray:
    """How often the tree with this seed draws each row."""
    rng.seed(seed)
    return np.bincount(urn[rng.randint(0, len(urn), len(urn))], minlength=n_rows)


def _leaf_shares(tree: DecisionTreeClassifier, X: np.ndarray) -> np.ndarray:
    return tree.tree_.value[:, 0].take(tree.tree_.apply(X), axis=0)
