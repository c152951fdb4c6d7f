"""Ranks plans for a new table from their scores on known ones."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from fslab.meta.features import LANDMARKS, PAPER, STATISTICS

#: The settings to choose from: how far a plan follows its own landmark, and the weights of the
#: kernel's two parts beside noise of 1. With all three at 0, meta-features are ignored.
_FOLLOWING, _LINEAR, _LOCAL = (0, 0.5, 1), (0, 0.3, 3), (0, 0.3, 1, 3)
#: A typical difference between a table's landmarks.
_SPREAD = 0.1
#: The kernel's constant part, so large that a plan's mean is not shrunk.
_INTERCEPT = 1e3
#: Scores are compared to this many decimals, so that rounding cannot break a tie.
_DECIMALS = 9
#: Enough turns for the levels of tables and the effects of plans to settle.
_SWEEPS = 10
#: In filling gaps, a plan counts as average on this many more tables than have tried it.
_PRIOR_TABLES = 5


class _Fit(NamedTuple):
    following: float
    mix: np.ndarray  #: the weights of `Profiles.kernels`
    dual: np.ndarray
    errors: np.ndarray  #: for each known table and plan, when the table's family is left out


class Recommender:
    """Predicts each plan's score from a landmark, and corrects that by kernel ridge regression.

    Each plan starts from the landmark that follows it most closely on the known tables. The
    settings are chosen by leaving out one known family at a time, and the errors on those
    families then tell which plans complement each other.

    Parameters
    ----------
    tables : DataFrame
        The known tables' families and meta-features.
    scores : ndarray of shape (tables, plans)
        Higher is better. NaN where a plan was not tried.
    """

    def __init__(self, tables: pd.DataFrame, scores: np.ndarray) -> None:
        self.profiles = Profiles(tables)
        scores, landmarks = completed(scores), self.profiles.landmarks
        gaps = scores[:, :, None] - landmarks[:, None, :]
        self._own_landmark = gaps.std(axis=0).round(_DECIMALS).argmin(axis=1)
        families = pd.factorize(tables["family"])[0]
        kernels, kin = self.profiles.kernels(tables), families == families[:, None]
        fits = []
        for mix in np.array(list(product([_INTERCEPT], _LINEAR, _LOCAL))):
            inverse = np.linalg.inv(np.tensordot(mix, kernels, 1) + np.eye(len(tables)))
            leave_out = np.linalg.inv(inverse * kin)  # every family's refit, in closed form
            for following in _FOLLOWING:
                rest = scores - following * landmarks[:, self._own_landmark]
                dual = inverse @ (rest - rest.mean(axis=1, keepdims=True))
                fits.append(_Fit(following, mix, dual, leave_out @ dual))
        self._fit = min(fits, key=lambda fit: np.mean(fit.errors**2).round(_DECIMALS))

    def expect(self, features: pd.Series) -> np.ndarray:
        """Each plan's expected score, up to a constant."""
        following, mix, dual, _ = self._fit
        start = following * _values(features, LANDMARKS)[0, self._own_landmark]
        return start + np.tensordot(mix, self.profiles.kernels(features), 1)[0] @ dual

    def rank(self, features: pd.Series, count: int, among: np.ndarray) -> list[int]:
        """The first ``count`` of some plans."""
        return portfolio(self.expect(features), self._fit.errors, count, among)


class Profiles:
    """The known tables, as points with which others can be compared."""

    def __init__(self, tables: pd.DataFrame) -> None:
        self.landmarks = _values(tables, LANDMARKS)
        self._tables, self._leads, self._traits = tables, _leads(tables), traits(tables)
        deviations = self._traits.std(axis=0)
        self._scale = np.where(deviations.round(_DECIMALS) > 0, deviations, 1)

    def distances(self, features: pd.Series | pd.DataFrame) -> np.ndarray:
        """The mean squared difference from each known table, in deviations."""
        points = traits(features) / self._scale
        return cdist(points, self._traits / self._scale, "sqeuclidean") / len(self._scale)

    def is_remote(self, features: pd.Series) -> bool:
        """Whether a table is further from all known ones than any of them is from the rest."""
        between = self.distances(self._tables) + np.diag([np.inf] * len(self._tables))
        return bool(self.distances(features).min() > between.min(axis=1).max())

    def kernels(self, features: pd.Series | pd.DataFrame) -> np.ndarray:
        """A constant kernel, one that is linear in the landmarks, and a Gaussian one."""
        linear = _leads(features) @ self._leads.T / _SPREAD**2
        return np.array([np.ones_like(linear), linear, np.exp(-self.distances(features) / 2)])


def traits(features: pd.Series | pd.DataFrame) -> np.ndarray:
    """All meta-features, a row a table, with counts as logarithms."""
    counts, others = _values(features, PAPER[:3]), _values(features, PAPER[3:] + STATISTICS)
    return np.hstack([np.log(counts), others, _leads(features)])


def _leads(features: pd.Series | pd.DataFrame) -> np.ndarray:
    """The landmarks less the learners' median: a table's difficulty says little about plans."""
    landmarks = _values(features, LANDMARKS)
    return landmarks - np.median(landmarks[:, 1:], axis=1, keepdims=True)


def _values(features: pd.Series | pd.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    return np.atleast_2d(features[list(names)].to_numpy(float))


def portfolio(expected: np.ndarray, errors: np.ndarray, count: int, among: np.ndarray) -> list[int]:
    """The plan that is expected to be best, and then each that adds most to the best so far
    when the expectations are wrong by a row of ``errors``."""
    left = sorted(among.tolist(), key=lambda plan: -expected[plan].round(_DECIMALS))
    outcomes = expected + errors - errors.mean(axis=0)
    chosen = [left.pop(0)]
    while left and len(chosen) < count:
        with_each = np.maximum(outcomes[:, left], outcomes[:, chosen].max(axis=1, keepdims=True))
        chosen.append(left.pop(with_each.mean(axis=0).round(_DECIMALS).argmax()))
    return chosen


def completed(scores: np.ndarray) -> np.ndarray:
    """Fill each gap with its table's level plus its plan's effect, shrunk so that one lucky
    result does not make a plan the best everywhere."""
    tried, effects = ~np.isnan(scores), np.zeros(scores.shape[1])
    for _ in range(_SWEEPS):
        levels = np.nanmean(scores - effects, axis=1, keepdims=True)
        effects = np.nansum(scores - levels, axis=0) / (_PRIOR_TABLES + tried.sum(axis=0))
    return np.where(tried, scores, levels + effects)
