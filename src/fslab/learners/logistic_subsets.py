"""Logistic regression on many subsets of columns at once, for wrappers.

scikit-learn spends milliseconds on each fit of a few columns, and nearly all of it on checks and
calls. Here the subsets of a batch take Newton steps together, from the weights of their base. They
reach the same optimum, since the loss is strictly convex.
"""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from fslab.data.dense import DenseEncoding
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.learners.prediction import Prediction, SubsetPredictor

#: A Newton step is quadratic in the number of weights. With more than this, L-BFGS is quicker.
_MAX_WEIGHTS = 128
#: The subsets that step together have about this many cells, so that they stay in the cache.
_BLOCK_CELLS = 2**17
#: A fit ends with the step that promises less than this fall in its summed loss.
_TOLERANCE, _MAX_STEPS = 1e-3, 100
#: The intercepts of several classes can shift together. A tiny penalty pins them down.
_INTERCEPT_PENALTY = 1e-8
#: Settings that leave the optimum as it is, apart from the penalty's strength.
_FREE_SETTINGS = ("alpha", "C", "solver", "max_iter", "random_state", "verbose")


def l2_penalty(estimator: Any) -> float | None:
    """The ``alpha`` of a plain L2 ``LogisticRegression``; None for any other estimator."""
    if type(estimator) is not LogisticRegression:
        return None
    own, usual = estimator.get_params(), LogisticRegression().get_params()
    plain = all(own[name] == usual[name] for name in own.keys() - set(_FREE_SETTINGS))
    exact = own["solver"] in ("auto", "lbfgs") and own["max_iter"] >= usual["max_iter"]
    alpha = own["alpha"] if own["C"] == usual["C"] else 1 / own["C"]
    return alpha if plain and exact and 0 < alpha < np.inf else None


class LogisticSubsets:
    """A ``SubsetPredictor`` for one fold. Subsets with too many weights are left to ``refit``."""

    def __init__(
        self,
        table: Table,
        train: np.ndarray,
        test: np.ndarray,
        alpha: float,
        scale: bool,
        refit: SubsetPredictor,
    ) -> None:
        self._table, self._train, self._test = table, train, test
        self._alpha, self._refit, self._weights = alpha, refit, table.weights[train]
        self._encoding = DenseEncoding.fit(table, train, table.columns, impute=True, scale=scale)
        self._classes = np.flatnonzero(table.class_weights(train))
        # Two classes need one row of weights, for the second against the first.
        modelled = self._classes[1:] if len(self._classes) == 2 else self._classes
        self._targets = (table.y[train] == modelled[:, None]).astype(float)

    def __call__(self, subsets: Subsets, out: Prediction) -> None:
        encoding = self._encoding.take(np.isin(self._encoding.source, subsets.used()))
        terms = [np.flatnonzero(subsets.mask(i)[encoding.source]) for i in range(subsets.size)]
        widths, n_models = np.array([len(each) + 1 for each in terms]), len(self._targets)
        narrow = (n_models * widths <= _MAX_WEIGHTS) & (len(self._classes) > 1)
        if len(wide := np.flatnonzero(~narrow)):
            part = Prediction(out.values[wide], out.proba[wide])
            self._refit(subsets.take(wide), part)
            out.put(wide, part)
        if not narrow.any():
            return
        # A row for each term of the models. The last is the intercept's.
        train, test = (
            np.vstack([encoding.transform(self._table, rows).T, np.ones(len(rows))])
            for rows in (self._train, self._test)
        )
        start = np.zeros((n_models, len(train)))
        base = np.append(np.flatnonzero(subsets.base[encoding.source]), -1)
        if n_models * len(base) <= _MAX_WEIGHTS:
            start[:, base] = self._newton(train[None, base], start[None, :, base])[0]
        for width in np.unique(widths[narrow]):
            alike = np.flatnonzero(widths == width)
            size = max(1, _BLOCK_CELLS // (n_models * width * len(self._train)))
            for block in np.split(alike, range(size, len(alike), size)):
                chosen = np.c_[[terms[i] for i in block], np.full(len(block), -1)]
                fitted = self._newton(train[chosen], start[:, chosen].swapaxes(0, 1))
                out.put(block, self._prediction(_probabilities(fitted @ test[chosen])))

    def _newton(self, X: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Fit each subset of X, of shape (subsets, terms, rows). A step that overshoots is halved.

        ``start`` and the result are of shape (subsets, modelled classes, terms).
        """
        n_subsets, n_models, n_terms = start.shape
        penalty = np.append(np.full(n_terms - 1, self._alpha), _INTERCEPT_PENALTY)
        best, steps = start.copy(), np.zeros(start.shape)
        least, running = np.full(n_subsets, np.inf), np.arange(n_subsets)
        for _ in range(_MAX_STEPS):
            tried = best[running] - steps[running]
            loss, gradient, hessian = self._derivatives(X, tried, penalty)
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
            better = loss <= least[running]
            steps[running] /= 2
            moved = running[better]
            best[moved], least[moved] = tried[better], loss[better]
            steps[moved] = step[better].reshape(-1, n_models, n_terms)
            unsettled = ~better | ((step * gradient).sum(axis=1) > _TOLERANCE)
            if not unsettled.any():
                break
            if not unsettled.all():
                running, X = running[unsettled], X[unsettled]
        return best - steps

    def _derivatives(
        self, X: np.ndarray, coefficients: np.ndarray, penalty: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each subset's penalised log loss, and its gradient and Hessian in the flat weights."""
        n_subsets, n_models, n_terms = coefficients.shape
        proba = _probabilities(coefficients @ X)
        modelled, by_row = proba[:, -n_models:], X.swapaxes(1, 2)
        residuals = modelled - self._targets
        # The errors of all classes sum to twice the chance that is missing from the true one.
        missing = np.abs(residuals).sum(axis=1) / min(n_models, 2)
        loss = -(np.log((1 - missing).clip(1e-300)) * self._weights).sum(axis=1)
        loss += (penalty * coefficients**2).sum(axis=(1, 2)) / 2
        gradient = (residuals * self._weights) @ by_row + penalty * coefficients
        hessian = np.empty((n_subsets, n_models, n_terms, n_models, n_terms))
        for k in range(n_models):
            for other in range(k + 1):
                curvature = modelled[:, k] * ((k == other) - modelled[:, other]) * self._weights
                block = (X * curvature[:, None]) @ by_row + np.diag(penalty * (k == other))
                hessian[:, k, :, other] = hessian[:, other, :, k] = block
        size = n_models * n_terms
        return loss, gradient.reshape(-1, size), hessian.reshape(-1, size, size)

    def _prediction(self, seen: np.ndarray) -> Prediction:
        """From the probabilities of the classes in training, of shape (subsets, classes, rows)."""
        proba = np.zeros((len(seen), len(self._test), self._table.n_classes))
        proba[..., self._classes] = seen.swapaxes(1, 2)
        return Prediction(proba.argmax(axis=2), proba)


def _probabilities(logits: np.ndarray) -> np.ndarray:
    """The softmax over the second axis. A single row of logits is compared with zero."""
    if logits.shape[1] == 1:
        second = 1 / (1 + np.exp(-logits.clip(-700)))
        return np.concatenate([1 - second, second], axis=1)
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
