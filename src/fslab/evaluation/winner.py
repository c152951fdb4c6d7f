"""How much the best of many scores owes to having been picked.

This is Tsamardinos, Greasidou and Borboudakis's bootstrap bias correction. Each bootstrap sample
of the out-of-fold predictions picks its own best candidate, which is then scored on the rows that
the sample left out. Nothing is refitted.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fslab.learners.base import Prediction
from fslab.metrics import Scorer, Truth

_MAX_SAMPLES, _MIN_SAMPLES = 500, 20
#: A metric that is no mean scores each sample anew, and gets samples for about this many rows.
_RESAMPLED_ROWS = 100_000
#: Rows or groups are drawn in at most this many blocks.
_MAX_BLOCKS = 1000


class Candidate(NamedTuple):
    """One run's out-of-fold predictions."""

    scorer: Scorer
    truth: Truth
    prediction: Prediction
    units: np.ndarray  #: each row's number or group, which a sample draws whole
    score: float  #: as it was logged, before the probabilities were rounded


def optimism(candidates: Sequence[Candidate]) -> float:
    """What to take off the score of the first candidate, which is the best of them."""
    units = np.unique(np.concatenate([each.units for each in candidates]))
    blocks = [np.searchsorted(units, each.units) % _MAX_BLOCKS for each in candidates]
    affordable = max(_MIN_SAMPLES, _RESAMPLED_ROWS // len(blocks[0]))
    n_samples = _MAX_SAMPLES if candidates[0].scorer.metric.is_mean else affordable

    def scores(counts: np.ndarray) -> np.ndarray:
        pairs = zip(candidates, blocks, strict=True)
        return np.column_stack([_resampled_scores(*pair, counts) for pair in pairs])

    return _optimism(scores, min(len(units), _MAX_BLOCKS), min(n_samples, _MAX_SAMPLES))


def optimism_of_mean(scores: np.ndarray) -> float:
    """The same for a mean over datasets, given each candidate's scores in a column."""
    return _optimism(
        lambda counts: _ratio(counts @ scores, counts.sum(axis=1)[:, None]), len(scores)
    )


def _optimism(
    scores: Callable[[np.ndarray], np.ndarray], n_units: int, n_samples: int = _MAX_SAMPLES
) -> float:
    """``scores`` maps how often each sample draws each unit to a score for each candidate."""
    counts = np.random.default_rng(1).multinomial(n_units, [1 / n_units] * n_units, n_samples)
    picked = np.fmax(scores(counts), -np.inf).astype(np.float32).argmax(axis=1)
    left_out = scores((counts == 0).astype(int))
    # Compare with the winner on the same rows, so that a clear winner's bias is exactly zero.
    shortfalls = left_out[:, 0] - left_out[np.arange(n_samples), picked]
    shortfalls = shortfalls[np.isfinite(shortfalls)]
    return max(0.0, float(shortfalls.mean())) if len(shortfalls) else 0.0


def _resampled_scores(candidate: Candidate, block: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The candidate's score on each sample of the blocks."""
    scorer, truth = candidate.scorer, candidate.truth
    values, proba = (each[None] for each in candidate.prediction)
    if scorer.metric.is_mean:
        terms = scorer.row_scores(truth, values, proba)[0] * truth.weights
        sums, sizes = (np.bincount(block, each, counts.shape[1]) for each in (terms, truth.weights))
        found = _ratio(counts @ sums, counts @ sizes)
    else:
        found = np.full(len(counts), np.nan)
        for sample, drawn in enumerate(counts):
            if len(rows := np.repeat(np.arange(len(block)), drawn[block])):
                found[sample] = scorer(truth.take(rows), values[:, rows], proba[:, rows])[0]
    return found + candidate.score - scorer(truth, values, proba)[0]


def _ratio(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return sums / np.where(sizes > 0, sizes, np.nan)
