"""Online backpropagation: for one network, and for several side by side.

Both do the same arithmetic in the same order, so they reach the same weights to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np

from fslab.kernels.java_random import next_double
from fslab.kernels.jit import kernel
from fslab.learners.mlp.lanes import N_LANES, clip, load, store

#: Beyond this net input a unit's output is 0 or 1, to within 1e-19.
SATURATION = 45.0
#: Initial weights are uniform within this distance of zero.
INITIAL_WEIGHT = 0.05


class Network(NamedTuple):
    """Weights by source unit, the bias first. Networks side by side add an axis of lanes."""

    hidden: np.ndarray  #: (1 + inputs, hidden units)
    output: np.ndarray  #: (1 + hidden units, classes)


@kernel
def initial_network(state: np.ndarray, n_inputs: int, n_hidden: int, n_classes: int) -> Network:
    hidden, output = np.empty((1 + n_inputs, n_hidden)), np.empty((1 + n_hidden, n_classes))
    for weights in (output[:1], hidden, output[1:]):
        for i in range(len(weights)):
            for j in range(weights.shape[1]):
                weights[i, j] = next_double(state) * (2 * INITIAL_WEIGHT) - INITIAL_WEIGHT
    return Network(hidden, output)


@kernel(inline="always")
def logistic(net: Any) -> Any:
    """1 / (1 + exp(-net)) of a float or lanes, within 1e-12: exp(-net / 64), squared six times."""
    x = clip(net, -SATURATION, SATURATION) * (-1 / 64)
    x2 = x * x
    low = (1.0 + x) + x2 * (1 / 2 + x * (1 / 6))
    high = (1 / 24 + x * (1 / 120)) + x2 * (1 / 720 + x * (1 / 5040))
    power = low + (x2 * x2) * high
    for _ in range(6):
        power = power * power
    return 1.0 / (1.0 + power)


@kernel(inline="always")
def _feed(weights: np.ndarray, sources: np.ndarray, units: np.ndarray) -> None:
    """Set a layer's units. Sources and units both start with a constant 1, for the bias."""
    for j in range(weights.shape[1]):
        units[1 + j] = weights[0, j]
    for i in range(1, len(weights)):
        source = sources[i]
        for j in range(weights.shape[1]):
            units[1 + j] += weights[i, j] * source
    for j in range(weights.shape[1]):
        units[1 + j] = logistic(units[1 + j])


@kernel(inline="always")
def _adjust(
    weights: np.ndarray, moves: np.ndarray, sources: np.ndarray, steps: np.ndarray, momentum: float
) -> None:
    for i in range(len(weights)):
        source = sources[i]
        for j in range(weights.shape[1]):
            move = steps[j] * source + momentum * moves[i, j]
            moves[i, j] = move
            weights[i, j] += move


@kernel
def outputs(network: Network, X: np.ndarray) -> np.ndarray:
    """The output units for each row of X, whose first column is 1."""
    hidden, found = np.ones(len(network.output)), np.ones((len(X), 1 + network.output.shape[1]))
    for row in range(len(X)):
        _feed(network.hidden, X[row], hidden)
        _feed(network.output, hidden, found[row])
    return found[:, 1:].copy()


@kernel
def train(
    network: Network,
    moves: Network,
    X: np.ndarray,
    y: np.ndarray,
    n_epochs: int,
    rate: float,
    momentum: float,
) -> None:
    """Train in place. ``moves`` holds each weight's last change."""
    first, second = network
    n_hidden, n_classes = first.shape[1], second.shape[1]
    hidden, output = np.ones(1 + n_hidden), np.ones(1 + n_classes)
    hidden_steps, output_steps = np.empty(n_hidden), np.empty(n_classes)
    for _ in range(n_epochs):
        for row in range(len(X)):
            inputs = X[row]
            _feed(first, inputs, hidden)
            _feed(second, hidden, output)
            for c in range(n_classes):
                unit, target = output[1 + c], 1.0 if c == y[row] else 0.0
                output_steps[c] = (rate * (target - unit)) * (unit * (1.0 - unit))
            for j in range(n_hidden):
                error = output_steps[0] * second[1 + j, 0]
                for c in range(1, n_classes):
                    error += output_steps[c] * second[1 + j, c]
                hidden_steps[j] = error * (hidden[1 + j] * (1.0 - hidden[1 + j]))
            _adjust(second, moves.output, hidden, output_steps, momentum)
            _adjust(first, moves.hidden, inputs, hidden_steps, momentum)


@kernel
def train_lanes(
    network: Network,
    moves: Network,
    X: np.ndarray,
    y: np.ndarray,
    n_epochs: int,
    rate: float,
    momentum: float,
    present: np.ndarray,
) -> None:
    """``train`` for networks side by side, padded with zeros to one shape.

    ``present`` has shape (hidden units, lanes), and is 0 for a unit that is only padding.
    """
    (first, second), (first_moves, second_moves) = network, moves
    n_hidden, n_classes = first.shape[1], second.shape[1]
    hidden, output_steps = np.ones((1 + n_hidden, N_LANES)), np.empty((n_classes, N_LANES))
    for _ in range(n_epochs):
        for row in range(len(X)):
            for j in range(n_hidden):
                net = load(first, (0, j))
                for i in range(1, len(first)):
                    net += load(first, (i, j)) * load(X, (row, i))
                store(hidden, (1 + j,), logistic(net) * load(present, (j,)))
            for c in range(n_classes):
                net = load(second, (0, c))
                for j in range(1, len(second)):
                    net += load(second, (j, c)) * load(hidden, (j,))
                unit, target = logistic(net), 1.0 if c == y[row] else 0.0
                store(output_steps, (c,), (rate * (target - unit)) * (unit * (1.0 - unit)))
            for j in range(n_hidden):
                error = load(output_steps, (0,)) * load(second, (1 + j, 0))
                for c in range(1, n_classes):
                    error += load(output_steps, (c,)) * load(second, (1 + j, c))
                unit = load(hidden, (1 + j,))
                step = error * (unit * (1.0 - unit))
                for i in range(len(first)):
                    move = step * load(X, (row, i)) + momentum * load(first_moves, (i, j))
                    store(first_moves, (i, j), move)
                    store(first, (i, j), load(first, (i, j)) + move)
            for c in range(n_classes):
                step = load(output_steps, (c,))
                for j in range(len(second)):
                    move = step * load(hidden, (j,)) + momentum * load(second_moves, (j, c))
                    store(second_moves, (j, c), move)
                    store(second, (j, c), load(second, (j, c)) + move)
