"""From cross-validated scores, which are noisy on few rows, to a curve that can decide a size."""

import numpy as np

from fslab.metrics import Metric

#: About how much a score truly changes when the number of columns grows by a factor of e.
_USUAL_CHANGE = 0.03
#: A rise of more than this many standard errors is real, and is not smoothed away.
_CLEAR_RISE = 2
#: Beyond this many columns, ten times as many must gain this many standard errors to be worth it.
_MANY_COLUMNS, _ERRORS_PER_DECADE = 20, 0.5


def smoothed(sizes: np.ndarray, scores: np.ndarray, error: float, metric: Metric) -> np.ndarray:
    """Whittaker's smoother on the logarithm of the size. The larger the error, the more it does.

    The score of no columns is left as it is.
    """
    result, some = scores.copy(), sizes > 0
    own = scores[some]
    change = metric.allowed_loss(_USUAL_CHANGE, own.max())
    variances = change**2 * np.diff(np.log(sizes[some]))
    variances += np.square((np.diff(own) - _CLEAR_RISE * error).clip(min=0))
    steps = np.diff(np.eye(len(own)), axis=0)
    stiffness = error**2 / variances.clip(min=1e-6 * error**2 or 1e-300)
    result[some] = np.linalg.solve(np.eye(len(own)) + steps.T * stiffness @ steps, own)
    return result


def size_penalties(sizes: np.ndarray, error: float) -> np.ndarray:
    """What is taken off each size's score, so that noise cannot ask for hundreds of columns."""
    return _ERRORS_PER_DECADE * error * np.log10((sizes / _MANY_COLUMNS).clip(min=1))
