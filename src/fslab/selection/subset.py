"""The selector that joins a search and an evaluator."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.schema import Columns
from fslab.data.table import Table
from fslab.errors import require, require_count, require_kind
from fslab.kernels.java_random import as_seed
from fslab.progress import progress
from fslab.selection.base import Selector
from fslab.selection.engine.archive import Archive, BudgetSpent
from fslab.selection.engine.history import History
from fslab.selection.engine.space import Space
from fslab.selection.evaluators.base import Evaluator, Merit
from fslab.selection.searches.base import Search
from fslab.selection.size import require_size, size_of

#: A longer history is described by the best subset of each step.
_DESCRIBED_SUBSETS = 5000


class SubsetSelector(Selector):
    """Search for the subset of columns that an evaluator likes best.

    Parameters
    ----------
    evaluator : CFS, Consistency, FuzzyRough or Wrapper
    search : Forward, BestFirst, Genetic, ...
    start : list of names or positions, optional
        The subset to start from.
    keep : list of names or positions, optional
        Columns that every subset has.
    feature_groups : list of lists, optional
        Columns that are kept or dropped together.
    min_features, max_features : int, optional
    k : int or float, optional
        Keep exactly this many columns, or this share, whatever the two limits.
    max_evaluations : int, optional
        Stop after this many different subsets, with the best so far.
    max_seconds : float, optional
        The same for time. The result then depends on the machine.
    random_state : int, default=1
        Seeds a randomised search.
    task : str, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    merit_ : float
        The merit of the subset that the search found.
    scores_ : ndarray
        Each column's own merit, if the evaluator has one (CFS).
    ranking_ : ndarray
        The columns in order of entry, after a ``Ranker`` search.
    n_evaluations_ : int
    exhausted_ : bool
        Whether the budget ended the search.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import CFS, BestFirst, SubsetSelector
    >>> SubsetSelector(CFS(), BestFirst()).fit(*load("iris")).get_feature_names_out().tolist()
    ['petallength', 'petalwidth']
    """

    standard_interface = True
    choice_params = ("search", "k", "min_features", "max_features", "max_evaluations")

    def __init__(
        self,
        evaluator: Evaluator,
        search: Search,
        *,
        start: Columns | None = None,
        keep: Columns | None = None,
        feature_groups: Sequence[Columns] | None = None,
        min_features: int | None = None,
        max_features: int | None = None,
        k: float | None = None,
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        random_state: Any = 1,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.evaluator = evaluator
        self.search = search
        self.start = start
        self.keep = keep
        self.feature_groups = feature_groups
        self.min_features = min_features
        self.max_features = max_features
        self.k = k
        self.max_evaluations = max_evaluations
        self.max_seconds = max_seconds
        self.random_state = random_state
        self.task = task
        self.n_jobs = n_jobs

    @property
    def history_(self) -> pd.DataFrame:
        """The evaluated subsets and their merits; after 100,000 of them, the best of each step."""
        return self.record_.frame(self.schema_.names[self._candidates()])

    def describe(self) -> dict[str, pd.DataFrame]:
        names = self.schema_.names[self._candidates()]
        return {"history": self.record_.frame(names, _DESCRIBED_SUBSETS)}

    def _check_params(self) -> None:
        require_kind(self.evaluator, Evaluator, "an evaluator")
        require_kind(self.search, Search, "a search")
        self.search.check_params()
        require_count("min_features", self.min_features, 0, optional=True)
        for name in ("max_features", "max_evaluations"):
            require_count(name, getattr(self, name), optional=True)
        require_size(self.k)
        require(self.max_seconds is None or self.max_seconds > 0, "max_seconds must be positive.")

    def measure(self, table: Table, rows: np.ndarray) -> Merit:
        return self.evaluator.bind(table, rows)

    def _choose(self, measured: Merit) -> np.ndarray:
        size = size_of(self.k, self.n_features_in_)
        smallest = size or self.min_features or 0
        largest = size or self.max_features or max(self.n_features_in_, smallest)
        keep = () if self.keep is None else self.keep
        space = Space(self.schema_, keep, self.feature_groups or (), smallest, largest)
        with progress("Searching", self.max_evaluations, "subsets") as advance:
            archive = Archive(
                measured,
                space,
                None if self.start is None else space.units_of(self.schema_.positions(self.start)),
                np.random.default_rng(as_seed(self.random_state)),
                max_evaluations=self.max_evaluations,
                max_seconds=self.max_seconds,
                advance=advance,
            )
            found, self.exhausted_ = None, True
            with suppress(BudgetSpent):
                found = self.search.run(archive) if space.n_units else archive.begin("forward")[0]
                self.exhausted_ = False

        self.record_ = History.of(archive.batches)
        self.n_evaluations_ = archive.n_evaluations
        found = _settle(archive) if found is None else found
        require(space.allows(found), "No subset of these feature groups has an allowed size.")
        self.merit_ = measured.of(space.columns_of(found))
        if measured.scores is not None:
            self.scores_ = measured.scores
        if archive.ranking:
            self.ranking_ = space.in_order(archive.ranking)
        for column in measured.late_additions(space.columns_of(found)):
            if space.allows(larger := found | space.units_of([column])):
                found = larger
        return np.flatnonzero(space.columns_of(found))


def _settle(archive: Archive) -> np.ndarray:
    """The best subset; or the last, resized, if the budget ended before any had a legal size."""
    if archive.best is not None:
        return archive.best
    subsets, merits = archive.batches[-1]
    latest = archive.space.units_of(np.flatnonzero(subsets.mask(int(merits.argmax()))).tolist())
    return archive.space.repair(latest, archive.rng)
