"""Stability selection, with decoy columns that show what chance would do."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from fslab.data.clusters import random_half
from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require_count, require_kind, require_number
from fslab.kernels.java_random import as_seed
from fslab.kernels.threads import parallel_map
from fslab.progress import progress
from fslab.selection.adapter import as_selector
from fslab.selection.base import Selector
from fslab.selection.parts import renumbered
from fslab.selection.ranking import RankSelector
from fslab.selection.shadows import with_shadows
from fslab.selection.statistics.discoveries import FDR, discoveries


class StabilitySelector(Selector):
    """Keep the columns that a selector picks from half-samples more often than it picks decoys.

    A decoy is a shuffled copy of a column. A noise column's luck is the same in every half-sample,
    and so must a decoy's be: each round makes one decoy of each column, and keeps them for all of
    its half-samples. A column's p-value is the share of all decoys that were picked as often.

    Parameters
    ----------
    selector : Selector, optional
        Any of fslab's or scikit-learn's; by default ``RankSelector("anova")``. It sees twice the
        columns. One that keeps most of them, decoys too, leaves nothing that stands out.
    fdr : float, default=0.05
        The false discovery rate: the expected share of noise among the kept columns.
    n_rounds : int, default=20
        With fewer than ``1 / fdr``, a single column cannot be told from luck.
    n_halves : int, default=10
        The half-samples of each round. They hold whole groups, or whole periods of time.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        The share of all half-samples from which each column was picked.
    decoy_scores_ : ndarray
        For each column, that share for its decoys in the round in which it was highest.
    p_values_ : ndarray
    threshold_ : float
        The lowest frequency that was kept; infinite if none was.
    ranking_ : ndarray
        All columns, most frequent first.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import StabilitySelector
    >>> StabilitySelector().fit(*load("monks-3")).get_feature_names_out().tolist()
    ['b', 'e']
    """

    standard_interface = True
    choice_params: ClassVar = ("fdr",)
    _per_column: ClassVar = Selector._per_column | {"decoy_scores_": 0.0}

    def __init__(
        self,
        selector: Any = None,
        *,
        fdr: float = FDR,
        n_rounds: int = 20,
        n_halves: int = 10,
        random_state: Any = 1,
        keep: Columns | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.selector = selector
        self.fdr = fdr
        self.n_rounds = n_rounds
        self.n_halves = n_halves
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _check_params(self) -> None:
        require_number("fdr", self.fdr, 0, 1)
        require_count("n_rounds", self.n_rounds)
        require_count("n_halves", self.n_halves)
        require_kind(self._inner(), Selector, "a selector of columns")

    def _inner(self) -> Any:
        return RankSelector("anova") if self.selector is None else as_selector(self.selector)

    def measure(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """How often each column, and then each decoy, was picked in each round."""
        columns, inner = table.columns, self._inner()

        def count(rng: np.random.Generator) -> np.ndarray:
            both = with_shadows(table, rows, columns, columns, rng)[0]
            names = np.r_[table.schema.names, np.char.add(table.schema.names, " (decoy)")]
            both = replace(both, schema=replace(both.schema, names=names))
            selector, source, picked = inner, both.columns, []
            for _ in range(self.n_halves):
                # Shuffle the column order, since ties go to the earlier column.
                order = rng.permutation(both.columns)
                selector = renumbered(selector, both.schema, order)
                both, source = both.select(order), source[order]
                half = random_half(table, rows, rng)
                picked.append(source[clone(selector).fit_table(both, half).selected_])
            advance(1)
            return np.bincount(np.concatenate(picked), minlength=len(source))

        generators = np.random.default_rng(as_seed(self.random_state) % 2**32).spawn(self.n_rounds)
        with progress("Resampling", self.n_rounds, "rounds") as advance:
            return np.array(parallel_map(count, generators))

    def _choose(self, measured: np.ndarray) -> np.ndarray:
        real, decoys = np.split(measured, 2, axis=1)
        self.scores_ = real.mean(axis=0) / self.n_halves
        self.decoy_scores_ = decoys.max(axis=0) / self.n_halves
        # A decoy has only one round's half-samples, so a column's count is rounded down to as many.
        n_below = np.searchsorted(np.sort(decoys, axis=None), real.sum(axis=0) // len(real))
        self.p_values_ = (1 + decoys.size - n_below) / (1 + decoys.size)
        self.ranking_ = np.argsort(-self.scores_, kind="stable")
        kept = discoveries(self.p_values_, self.fdr)
        self.threshold_ = float(self.scores_[kept].min(initial=np.inf))
        return np.flatnonzero(kept)

    def describe(self) -> dict[str, pd.DataFrame]:
        return {"columns": self._by_column(frequency=self.scores_, decoy=self.decoy_scores_)}
