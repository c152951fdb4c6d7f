"""Generated tasks whose relevant features are known."""

import hashlib
from collections.abc import Callable

import numpy as np
import pandas as pd

from fslab.data.dataset import Dataset
from fslab.data.io.readers.base import assemble, check_size
from fslab.data.io.readers.cells import nominal_type
from fslab.data.target import CLASSIFICATION, REGRESSION, resolve_task
from fslab.errors import require, require_count, unknown

#: The relevant columns, of shape (columns, rows), and the class codes or numbers.
Signal = tuple[np.ndarray, np.ndarray]

#: A numeric redundant column is its original plus noise of this deviation.
_JITTER = 0.1
#: Madelon has a cluster on each of a five-dimensional cube's 32 corners.
_MAX_CLUSTERS = 32
#: CorrAL's decoy agrees with the class in this share of the rows.
_DECOY_AGREEMENT = 0.75
#: Friedman's first function has this many arguments.
_FRIEDMAN_COLUMNS = 5


def make_dataset(
    kind: str = "madelon",
    n_rows: int = 1000,
    n_relevant: int = 5,
    n_redundant: int = 0,
    n_noise: int = 20,
    seed: int = 1,
    *,
    task: str = "auto",
    n_classes: int = 2,
    separation: float | None = None,
    label_noise: float = 0.0,
) -> Dataset:
    """Generate a task with relevant, redundant and noise columns, in shuffled order.

    Parameters
    ----------
    kind : {"madelon", "linear", "parity", "corral", "friedman"}
        ``madelon``: Gaussian clusters on the corners of a hypercube, dealt out to the classes.
        ``linear``: each relevant column shifts the class means; for regression, the target is
        their sum, with random signs, plus standard normal noise.
        ``parity``: the class is the parity of the relevant bits, so none helps alone.
        ``corral``: the class is (A0 and A1) or (B0 and B1) and so on, and one of the noise
        columns is a decoy that agrees with it in three rows of four.
        ``friedman``: 10 sin(π a b) + 20 (c - 0.5)² + 10 d + 5 e plus standard normal noise, on
        uniform columns. It has five relevant columns, whatever positive number is asked for.
    n_rows : int
    n_relevant : int
        With 0, the target is independent of every column.
    n_redundant : int
        Copies of the relevant columns in turn: exact for bits, slightly jittered for numbers.
    n_noise : int
    seed : int
    task : {"auto", "classification", "regression"}
        Only ``linear`` has both, and classes by default. ``friedman`` has a numeric target.
    n_classes : int
        More than two needs ``madelon`` or ``linear``.
    separation : float, optional
        The distance, in deviations, between neighbouring corners (by default 4) or
        neighbouring class means (by default 1). For a linear regression, the size of each slope.
    label_noise : float
        The share of rows whose target is drawn again at random.
    """
    if kind not in _KINDS:
        raise unknown("kind of synthetic data", kind, _KINDS)
    task = next(iter(_KINDS[kind])) if task == "auto" else resolve_task(task, None)
    require(task in _KINDS[kind], f"{kind} has no {task} task. Use the kind linear.")
    n_relevant = _FRIEDMAN_COLUMNS if kind == "friedman" and n_relevant else n_relevant
    counts = {"n_relevant": n_relevant, "n_redundant": n_redundant, "n_noise": n_noise}
    for name, value in (counts | {"seed": seed}).items():
        require_count(name, value, 0)
    require_count("n_classes", n_classes, 2)
    require_count("n_rows", n_rows, n_classes)
    n_columns, binary = sum(counts.values()), kind in ("parity", "corral")
    require(n_columns, "Ask for at least one column.")
    require(n_relevant or not n_redundant, "Redundant columns need a relevant one to copy.")
    require(n_classes == 2 or not binary, f"{kind} has two classes, not {n_classes}.")
    require(
        isinstance(label_noise, int | float) and 0 <= label_noise <= 1,
        f"label_noise must be between 0 and 1, not {label_noise!r}.",
    )
    require(
        separation is None or (isinstance(separation, int | float) and 0 < separation < np.inf),
        f"separation must be a positive number, not {separation!r}.",
    )
    check_size(n_rows, n_columns)

    rng = np.random.default_rng(seed)
    shape = (n_columns, n_rows)
    draw = rng.random if kind == "friedman" else rng.standard_normal
    values = rng.integers(2, size=shape, dtype=np.int8) if binary else draw(shape)
    y = rng.standard_normal(n_rows) if task == REGRESSION else rng.permutation(n_rows) % n_classes
    relevant, redundant, noise = np.split(
        rng.permutation(n_columns), [n_relevant, n_relevant + n_redundant]
    )
    originals = np.resize(relevant, n_redundant)
    if n_relevant:
        values[relevant], y = _KINDS[kind][task](values[relevant], y, separation, rng)
        values[redundant] = values[originals] + (0 if binary else _JITTER * values[redundant])
        if kind == "corral":
            values[noise[:1]] = y != (rng.random(n_rows) >= _DECOY_AGREEMENT)
    redrawn = rng.random(n_rows) < label_noise
    if task == REGRESSION:
        y = np.where(redrawn, rng.permutation(y), y)
        target = pd.Series(y, name="target")
    else:
        codes = np.where(redrawn, rng.integers(n_classes, size=n_rows), y).astype(np.int32)
        target = pd.Series(_nominal(codes, n_classes), name="class")

    names = [f"x{j}" for j in range(n_columns)]
    if binary:
        X = assemble(names, [_nominal(column, 2) for column in values])
    else:
        X = pd.DataFrame(values.T, columns=names, copy=False)
    content = hashlib.md5(values.data, usedforsecurity=False)
    content.update(y.data)
    return Dataset(
        X,
        target,
        md5=content.hexdigest(),
        source=f"synthetic-{kind}",
        relevant=tuple(names[j] for j in np.sort(relevant)),
        redundant={names[j]: names[i] for j, i in zip(redundant, originals, strict=True)},
    )


def _nominal(codes: np.ndarray, n_values: int) -> pd.Categorical:
    dtype = nominal_type(tuple(map(str, range(n_values))))
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _madelon(x: np.ndarray, y: np.ndarray, gap: float | None, rng: np.random.Generator) -> Signal:
    n_classes, n_corners = int(y.max()) + 1, 2 ** min(len(x), 20)
    require(n_corners >= n_classes, f"madelon needs more relevant columns for {n_classes} classes.")
    per_class = max(1, min(n_corners, _MAX_CLUSTERS) // n_classes)
    while True:
        chosen = rng.choice(n_corners, n_classes * per_class, replace=False)
        corners = chosen >> np.arange(len(x))[:, None].clip(max=20) & 1
        corners[20:] = rng.integers(2, size=corners[20:].shape)
        if _all_matter(corners, n_classes):
            break
    cluster = y + n_classes * rng.integers(per_class, size=len(y))
    return x + (gap or 4.0) * (corners - 0.5)[:, cluster], y


def _all_matter(corners: np.ndarray, n_classes: int) -> bool:
    """Whether no small cube has an axis along which the class never changes."""
    if 2 ** len(corners) > _MAX_CLUSTERS:
        return True
    number = 2 ** np.arange(len(corners)) @ corners
    label = np.full(2 ** len(corners), -1)
    label[number] = np.arange(len(number)) % n_classes
    return all((label[number] != label[number ^ 2**axis]).any() for axis in range(len(corners)))


def _linear(x: np.ndarray, y: np.ndarray, gap: float | None, rng: np.random.Generator) -> Signal:
    ranks = rng.permuted(np.tile(np.arange(y.max() + 1), (len(x), 1)), axis=1)
    return x + (gap or 1.0) * (ranks - y.max() / 2)[:, y], y


def _parity(x: np.ndarray, *_: object) -> Signal:
    return x, x.sum(axis=0) % 2


def _corral(x: np.ndarray, *_: object) -> Signal:
    terms = [x[at : at + 2].all(axis=0) for at in range(0, len(x), 2)]
    return x, np.any(terms, axis=0).astype(np.int64)


def _sum(x: np.ndarray, noise: np.ndarray, slope: float | None, rng: np.random.Generator) -> Signal:
    return x, (slope or 1.0) * (rng.choice([-1, 1], (len(x), 1)) * x).sum(axis=0) + noise


def _friedman(x: np.ndarray, noise: np.ndarray, *_: object) -> Signal:
    a, b, c, d, e = x
    return x, 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + noise


#: The generator of each kind and task. A kind's first task is its default.
_KINDS: dict[str, dict[str, Callable[..., Signal]]] = {
    "madelon": {CLASSIFICATION: _madelon},
    "linear": {CLASSIFICATION: _linear, REGRESSION: _sum},
    "parity": {CLASSIFICATION: _parity},
    "corral": {CLASSIFICATION: _corral},
    "friedman": {REGRESSION: _friedman},
}
