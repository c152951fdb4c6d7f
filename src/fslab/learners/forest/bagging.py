"""Growing trees on bootstrap samples, and predicting with them, in or out of bag."""

from abc import abstractmethod
from copy import copy
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.sparse import csc_array
from sklearn import config_context
from sklearn.tree import BaseDecisionTree

from fslab.data.dense import DenseEncoding
from fslab.data.table import INDEX, Table
from fslab.errors import InputError, require_count
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import map_blocks
from fslab.learners.base import BaseLearner
from fslab.learners.prediction import Prediction

#: Roughly the elementary steps that one row costs one tree, to grow and to predict.
GROWING_STEPS, PREDICTING_STEPS = 200, 30
#: A heavy row enters the bootstrap as at most this many copies, which share its weight.
MAX_COPIES = 20


class Forest(NamedTuple):
    """Trees that read the encoding's matrix. Each tree's ``random_state`` gives its bootstrap."""

    encoding: DenseEncoding
    trees: list[BaseDecisionTree]


class Bagging(BaseLearner):
    """Grows trees on bootstrap samples and sums what they predict, for either task."""

    nearest = "rf"
    _tree_class: ClassVar[type]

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

    @abstractmethod
    def _targets(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """What the trees learn to predict."""

    @abstractmethod
    def _from_sums(self, sums: np.ndarray, n_trees: Any) -> Prediction:
        """The prediction from each row's leaf values, added over a number of trees."""

    def _check_params(self) -> None:
        require_count("n_estimators", self.n_estimators)
        try:
            self._tree(None, 1).fit([[0.0]], [0])
        except ValueError as error:
            raise InputError(str(error).replace(self._tree_class.__name__, self._name)) from None

    def _tree(self, random_state: Any, n_draws: int) -> BaseDecisionTree:
        return self._tree_class(
            criterion=self.criterion,
            max_features=self.max_features,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            random_state=random_state,
        )

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Forest:
        encoding = DenseEncoding.fit(table, rows, columns, impute=False, scale=False)
        X, y = encoding.transform(table, rows, np.float32), self._targets(table, rows)
        population, weights = _population(X, table.y[rows], table.weights[rows])
        has_gaps = bool(np.isnan(X).any())  # a tree finds them only while it checks its input
        X = csc_array(X) if encoding.mostly_zeros and not has_gaps else np.asfortranarray(X)
        seeder = np.random.RandomState(as_seed(self.random_state) % 2**32)
        seeds = seeder.randint(2**31 - 1, size=self.n_estimators).tolist()

        def grow(start: int, stop: int) -> list[BaseDecisionTree]:
            trees, rng = [], np.random.RandomState()  # far cheaper to reseed than to make
            with config_context(skip_parameter_validation=True):
                for seed in seeds[start:stop]:
                    counts = _bootstrap(rng, seed, population, len(rows))
                    rng.seed(seed)
                    tree = self._tree(rng, len(population))
                    tree.fit(X, y, counts * weights, check_input=has_gaps)
                    tree.random_state = seed
                    trees.append(tree)
            return trees

        groves = map_blocks(grow, len(seeds), GROWING_STEPS * len(rows))
        return Forest(encoding, [tree for grove in groves for tree in grove])

    def _sums(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """For each row, the values of its leaves added over the trees."""
        encoding, trees = self.model_

        def add(start: int, stop: int) -> np.ndarray:
            X = encoding.transform(table, rows[start:stop], np.float32)
            total = np.zeros((len(X), trees[0].tree_.value.shape[2]))
            for tree in trees:
                total += _leaf_values(tree, X)
            return total

        return np.concatenate(map_blocks(add, len(rows), PREDICTING_STEPS * len(trees)))

    def out_of_bag(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Prediction:
        """Fit one forest, and predict each row by the trees whose bootstraps left it out.

        A row that every tree drew is predicted as it would be from no columns.
        """
        fitted = copy(self).fit_table(table, rows, columns)
        bare = copy(fitted)
        bare.model_ = None
        prediction = bare.predict_table(table, rows)
        if fitted.model_ is None:
            return prediction
        encoding, trees = fitted.model_
        X, rng = encoding.transform(table, rows, np.float32), np.random.RandomState()
        population, _ = _population(X, table.y[rows], table.weights[rows])
        sums, counts = np.zeros((len(X), trees[0].tree_.value.shape[2])), np.zeros(len(X))
        for tree in trees:
            unseen = np.flatnonzero(_bootstrap(rng, tree.random_state, population, len(rows)) == 0)
            sums[unseen] += _leaf_values(tree, X[unseen])
            counts[unseen] += 1
        left_out = counts > 0
        prediction.put(left_out, fitted._from_sums(sums[left_out], counts[left_out]))
        return prediction


def _population(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions that bootstraps draw from, and each row's weight for one draw.

    Rows go in by content, once for each unit of weight, so weighing a row is repeating it.
    """
    contents = X.view(np.dtype((np.void, X.shape[1] * X.itemsize))).ravel()
    order = np.argsort(contents, kind="stable")
    order = order[np.argsort(y[order], kind="stable")]
    copies = np.ceil(weights).clip(0, MAX_COPIES).astype(INDEX)
    return np.repeat(order, copies[order]), weights / np.maximum(copies, 1)


def _bootstrap(
    rng: np.random.RandomState, seed: int, population: np.ndarray, n_rows: int
) -> np.ndarray:
    """How often the tree with this seed draws each row."""
    rng.seed(seed)
    drawn = population[rng.randint(0, len(population), len(population))]
    return np.bincount(drawn, minlength=n_rows)


def _leaf_values(tree: BaseDecisionTree, X: np.ndarray) -> np.ndarray:
    return tree.tree_.value[:, 0].take(tree.tree_.apply(X), axis=0)
