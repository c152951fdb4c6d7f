"""The multilayer perceptron classifier."""

from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fslab.data.dense import DenseEncoding
from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import Table
from fslab.errors import require, require_count
from fslab.kernels.interrupts import uninterrupted
from fslab.kernels.java_random import as_seed, generator, shuffle
from fslab.learners.base import Learner
from fslab.learners.mlp.backpropagation import Network, initial_network, outputs, train, train_lanes
from fslab.learners.mlp.lanes import N_LANES
from fslab.learners.prediction import Prediction, SubsetPredictor, decide

#: The default hidden layer is no larger, or a fit would be quadratic in the columns.
MAX_HIDDEN = 100
#: Networks train side by side only if their inputs together have at most this many cells (64 MB).
MAX_LANE_CELLS = 2**23
#: A kernel returns after about this many weight updates, so that Ctrl-C is noticed.
UPDATES_PER_CALL = 2**28


class Perceptron(NamedTuple):
    encoding: DenseEncoding  #: scales each input to [-1, 1] by its training range
    network: Network


class MLP(Learner):
    """One hidden layer of logistic units, trained by online backpropagation with momentum.

    Nominal columns are one-hot encoded, inputs are scaled to [-1, 1], and a missing input is 0.
    The defaults and the random draws are Weka's.

    Parameters
    ----------
    n_hidden : int or None, default=None
        None is half the number of inputs and classes together, but at most 100.
    learning_rate : float, default=0.3
    momentum : float, default=0.2
    n_epochs : int, default=500
    random_state : int, RandomState or None, default=0
        Shuffles the rows, once, and draws the initial weights.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted.
    model_ : Perceptron
        The encoding of the inputs, and the weights.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import MLP
    >>> X, y = load("iris")
    >>> MLP().fit(X, y).predict(X.iloc[[0, 149]]).tolist()
    ['Iris-setosa', 'Iris-virginica']
    """

    nearest = "svm"

    def __init__(
        self,
        n_hidden: int | None = None,
        *,
        learning_rate: float = 0.3,
        momentum: float = 0.2,
        n_epochs: int = 500,
        random_state: Any = 0,
    ) -> None:
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _check_params(self) -> None:
        require_count("n_hidden", self.n_hidden, optional=True)
        require_count("n_epochs", self.n_epochs)
        rate, momentum = self.learning_rate, self.momentum
        require(
            isinstance(rate, Real) and 0 < rate <= 1,
            f"learning_rate must be above 0 and at most 1, not {rate!r}.",
        )
        require(
            isinstance(momentum, Real) and 0 <= momentum < 1,
            f"momentum must be at least 0 and below 1, not {momentum!r}.",
        )

    def _shuffled(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows in training order, and the generator that then draws the weights."""
        rows, state = rows.copy(), generator(as_seed(self.random_state))
        shuffle(state, rows)
        return rows, state

    def _untrained(self, state: np.ndarray, n_inputs: int, n_classes: int) -> Network:
        n_hidden = self.n_hidden or min((n_inputs + n_classes) // 2, MAX_HIDDEN)
        with uninterrupted():
            return initial_network(state.copy(), n_inputs, int(n_hidden), n_classes)

    def _train(
        self, trainer: Callable[..., None], network: Network, X: np.ndarray, *rest: np.ndarray
    ) -> None:
        y, *lanes = rest
        moves = Network(*map(np.zeros_like, network))
        stride = max(1, UPDATES_PER_CALL // (len(X) * network.hidden.size))
        for done in range(0, self.n_epochs, stride):
            n_epochs = int(min(stride, self.n_epochs - done))
            rates = float(self.learning_rate), float(self.momentum)
            trainer(network, moves, X, y, n_epochs, *rates, *lanes)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> Perceptron:
        encoding = _range_encoding(table, rows, columns)
        rows, state = self._shuffled(rows)
        network = self._untrained(state, len(encoding.source), table.n_classes)
        self._train(train, network, _inputs(encoding, table, rows), table.y[rows])
        return Perceptron(encoding, network)

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return outputs(self.model_.network, _inputs(self.model_.encoding, table, rows))

    def _learn_together(
        self, table: Table, rows: np.ndarray, encodings: list[DenseEncoding]
    ) -> list[Network]:
        """The networks that ``_learn`` would give, for at most ``N_LANES`` encodings."""
        rows, state = self._shuffled(rows)
        networks = [self._untrained(state, len(each.source), table.n_classes) for each in encodings]
        together = Network(*map(_side_by_side, zip(*networks, strict=True)))
        X = _side_by_side([_inputs(each, table, rows) for each in encodings])
        present = _side_by_side([np.ones((1, each.hidden.shape[1])) for each in networks])[0]
        self._train(train_lanes, together, X, table.y[rows], present)
        for lane, network in enumerate(networks):
            for own, shared in zip(network, together, strict=True):
                own[:] = shared[: own.shape[0], : own.shape[1], lane]
        return networks

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Train the subsets' networks side by side, in the lanes of the processor's vectors."""
        self._check_params()
        one_by_one = super().subset_predictor(table, train, test)
        seen = table.class_weights(train) > 0

        def predict(subsets: Subsets, out: Prediction) -> None:
            for start in range(0, subsets.size, N_LANES):
                group = np.arange(start, min(start + N_LANES, subsets.size))
                encodings = [
                    _range_encoding(table, train, columns_of(subsets, int(i))) for i in group
                ]
                widths = [len(each.source) for each in encodings]
                too_large = max(widths) * max(len(train), MAX_HIDDEN) * N_LANES > MAX_LANE_CELLS
                if too_large or not min(widths):
                    part = slice(start, start + N_LANES)
                    one_by_one(subsets.take(group), Prediction(out.values[part], out.proba[part]))
                    continue
                networks = self._learn_together(table, train, encodings)
                for i, encoding, network in zip(group, encodings, networks, strict=True):
                    votes = outputs(network, _inputs(encoding, table, test))
                    decide(votes * seen, out.values[i], out.proba[i])

        return predict


def _range_encoding(table: Table, rows: np.ndarray, columns: np.ndarray) -> DenseEncoding:
    encoding = DenseEncoding.fit(table, rows, columns, impute=False, scale=False)
    halves = encoding.transform(table, rows) / 2
    low, high = (np.nan_to_num(extreme.reduce(halves)) for extreme in (np.fmin, np.fmax))
    middle = low + high
    return encoding._replace(fill=middle, center=middle, scale=np.where(high > low, high - low, 1))


def _inputs(encoding: DenseEncoding, table: Table, rows: np.ndarray) -> np.ndarray:
    """The scaled inputs, after a column of ones for the bias."""
    return np.hstack([np.ones((len(rows), 1)), encoding.transform(table, rows)])


def _side_by_side(matrices: Any) -> np.ndarray:
    """Matrices padded with zeros to one shape, each in its own lane of a last axis."""
    shape = (*np.max([each.shape for each in matrices], axis=0), N_LANES)
    spare = np.zeros(np.prod(shape) + N_LANES)
    start = -(spare.ctypes.data // spare.itemsize) % N_LANES  # no vector straddles cache lines
    together = spare[start : start - N_LANES].reshape(shape)
    for lane, each in enumerate(matrices):
        together[: each.shape[0], : each.shape[1], lane] = each
    return together
