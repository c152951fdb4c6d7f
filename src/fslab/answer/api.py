"""``fslab.select``."""

from collections.abc import Sequence
from typing import Any

from fslab.answer.answer import Answer
from fslab.answer.explaining import explain
from fslab.data.io.summary import describe
from fslab.evaluation.api import read_arguments
from fslab.evaluation.assessment import assess, scorer_for
from fslab.evaluation.protocol import Splits
from fslab.evaluation.significance import TOLERANCE
from fslab.kernels.threads import serial_blas, using_threads
from fslab.metrics import Cost, Scoring
from fslab.selection import AutoSelector


def select(
    X: Any,
    y: Any,
    *,
    metric: Scoring = "auto",
    k: int | None = None,
    tolerance: float = TOLERANCE,
    learner: Any = None,
    keep: Sequence[str | int] | None = None,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    task: str = "auto",
    positive: Any = None,
    cost: Cost | None = None,
    cv: int | str = "auto",
    random_state: int = 1,
    n_jobs: int | None = None,
) -> Answer:
    """Say which columns to keep, what is lost without the rest, and why each was dropped.

    The columns are those that ``AutoSelector`` chooses on all rows. To estimate the loss, the
    whole choice is repeated in each fold of a cross-validation.

    Parameters
    ----------
    X : frame or array
        Text, categories, dates and missing values are taken as they are.
    y : array-like
        Classes or numbers.
    metric : str or callable, default="auto"
        "auto" is AUC for classes, and R² for numbers.
    k : int, optional
        Keep this many columns.
    tolerance : float, default=0.01
        Otherwise keep the fewest that lose at most this much. Of an error, it is that share of it.
    learner : classifier or regressor, optional
        Your own model. By default the better of gradient boosting and a linear model.
    keep : list of names or positions, optional
        Columns to keep in any case.
    groups, times, sample_weight, positive, cost
        As for ``fslab.evaluate``.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    cv : int or "auto", default="auto"
        The number of folds. "auto" is 10, or 5 above 200,000 cells; above 150,000 rows, it
        estimates the loss on a sample.
    random_state : int, default=1
    n_jobs : int, optional
        Threads; all cores by default.

    Returns
    -------
    Answer

    Examples
    --------
    >>> import fslab
    >>> from fslab.data import load
    >>> answer = fslab.select(*load("monks-1"), cv=3)
    >>> sorted(answer.features)
    ['a', 'b', 'e']
    >>> answer.columns.loc["c", "reason"]
    'no sign of any signal'
    """
    scoring: dict[str, Any] = {"scoring": metric, "positive": positive, "cost": cost}
    chooser = AutoSelector(
        learner, k, tolerance, **scoring, random_state=random_state, keep=keep, task=task
    )
    with using_threads(n_jobs), serial_blas():
        table, selector, set_aside = read_arguments(
            chooser, learner, X, y, sample_weight, groups, times
        )
        splits = Splits.cross_validation(table, cv, 1, random_state)
        scorer = scorer_for(table, splits, metric, positive, cost, prefer_auc=True)
        found = assess(table, selector, learner, splits, scorer, tolerance)
        target = str(getattr(y, "name", None) or "y")
        return explain(found, target, set_aside, "\n".join(describe(table, target, 0, set_aside)))
