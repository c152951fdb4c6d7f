"""The seam between a search and an evaluator: start, budget, memo, history and ties."""

from collections.abc import Callable
from decimal import Decimal
from time import perf_counter

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require
from fslab.selection.engine.memo import Memo
from fslab.selection.engine.space import Space
from fslab.selection.evaluators.base import Merit

#: Merits are rounded to this many decimals, so that the order of a sum cannot break a tie.
DECIMALS = 12
#: After this many evaluations, the history takes only the best subset of each batch.
FULL_HISTORY = 100_000


class BudgetSpent(Exception):
    """Ends a search from within. The archive holds the best subset so far."""


class Archive:
    """Scores the subsets that a search proposes, and remembers them.

    Subsets are masks of the space's units. There is one tie rule: the higher merit wins, then
    the subset with fewer features, then the one proposed first.

    Attributes
    ----------
    best : ndarray or None
        The best subset so far within the size limits; see ``best_merit`` and ``best_size``.
    ranking : list of int
        The units in order, for a search that ranks them.
    """

    def __init__(
        self,
        merit: Merit,
        space: Space,
        start: np.ndarray | None,
        rng: np.random.Generator,
        *,
        max_evaluations: int | None,
        max_seconds: float | None,
        advance: Callable[[int], object],
    ) -> None:
        self.merit, self.space, self.start, self.rng = merit, space, start, rng
        self.has_budget = max_evaluations is not None or max_seconds is not None
        self.best: np.ndarray | None = None
        self.best_merit = -np.inf
        self.ranking: list[int] = []
        self.batches: list[tuple[Subsets, np.ndarray]] = []
        self.best_size = np.inf
        self.n_evaluations = 0
        self._max_evaluations = max_evaluations or np.inf
        self._deadline = None if max_seconds is None else perf_counter() + max_seconds
        self._stride = 1  # subsets between checks of the time budget
        self._advance = advance
        self._memo = Memo()

    def evaluate(self, subsets: Subsets) -> np.ndarray:
        """The subsets' merits. Those that are remembered cost nothing."""
        return self._memo(self._evaluate_new, subsets)

    def merit_of(self, mask: np.ndarray) -> float:
        return float(self.evaluate(Subsets.of([mask]))[0])

    @property
    def evaluations_left(self) -> float:
        return self._max_evaluations - self.n_evaluations

    @property
    def unbeatable(self) -> bool:
        """Whether only a smaller subset could replace the best one."""
        ceiling = self.merit.ceiling
        return ceiling is not None and self.best_merit >= np.round(ceiling, DECIMALS)

    def best_move(self, mask: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, float]:
        """The best of the subsets that differ from this one in one of the units, and its merit."""
        subsets = Subsets.around(mask, units)
        merits = self.evaluate(subsets)
        winner = first_best(merits, self.space.sizes(subsets))
        return subsets.mask(winner), merits[winner]

    def require_affordable(self, n_subsets: int, search: str) -> None:
        """Refuse at once a search that may need more evaluations than could ever be waited for."""
        require(
            self.has_budget or n_subsets <= self.merit.affordable,
            f"{search} of {self.space.n_units:,} features may need {Decimal(n_subsets):.1e} "
            "evaluations or more. Set max_evaluations, or use another search.",
        )

    def origin(self, direction: str) -> np.ndarray:
        """The start set, or else everything for a backward search and nothing for any other."""
        backward = direction == "backward"
        mask = np.full(self.space.n_units, backward) if self.start is None else self.start
        if backward:
            self.require_affordable(int(mask.sum()) ** 2 // 2, "A backward search")
        return mask

    def begin(self, direction: str) -> tuple[np.ndarray, float]:
        """The origin, brought within the size limits by greedy steps, and its merit."""
        mask, space = self.origin(direction), self.space
        while space.size(mask) > space.largest:
            mask = self.best_move(mask, np.flatnonzero(mask)[::-1])[0]
        while space.size(mask) < space.smallest and len(units := space.additions(mask)):
            mask = self.best_move(mask, units)[0]
        return mask, self.merit_of(mask)

    def population(self, size: int) -> np.ndarray:
        """Random subsets, one a row. The first is the start set, if there is one."""
        masks = [] if self.start is None else [self.space.repair(self.start, self.rng)]
        return np.array(masks + [self.space.draw(self.rng) for _ in range(size - len(masks))])

    def _evaluate_new(self, subsets: Subsets) -> np.ndarray:
        merits, done = np.empty(subsets.size), 0
        while done < subsets.size:
            began = perf_counter()
            late = self._deadline is not None and began > self._deadline
            left = self.evaluations_left
            if left == 0 or (late and self.batches):
                raise BudgetSpent
            stride = subsets.size if self._deadline is None else self._stride
            count = int(min(subsets.size - done, left, stride))
            merits[done : done + count] = self._record(subsets.take(np.arange(done, done + count)))
            done += count
            if self._deadline is not None:  # aim at a tenth of the time that is left
                pace = max(perf_counter() - began, 1e-9) / count
                self._stride = max(1, min(2 * stride, int((self._deadline - began) / 10 / pace)))
        return merits

    def _record(self, subsets: Subsets) -> np.ndarray:
        expanded = self.space.expand(subsets)
        merits = np.fmax(self.merit.recall(expanded).round(DECIMALS), -np.inf)  # undefined is worst
        self.n_evaluations += subsets.size
        if self.n_evaluations <= FULL_HISTORY:
            self.batches.append((expanded, merits))
        else:
            self.batches.append((expanded.take(top := merits.argmax(keepdims=True)), merits[top]))
        self._advance(subsets.size)
        sizes = self.space.sizes(subsets)
        allowed = np.flatnonzero((self.space.smallest <= sizes) & (sizes <= self.space.largest))
        if len(allowed):
            i = allowed[first_best(merits[allowed], sizes[allowed])]
            if (merits[i], -sizes[i]) > (self.best_merit, -self.best_size):
                self.best, self.best_merit, self.best_size = subsets.mask(i), merits[i], sizes[i]
        return merits


def first_best(merits: np.ndarray, sizes: np.ndarray) -> int:
    """The position of the winner under the tie rule."""
    tied = np.flatnonzero(merits == merits.max())
    return int(tied[sizes[tied].argmin()])


def leaders(merits: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """The positions of the ``count`` best under the tie rule, in order."""
    floor = np.partition(merits, -count)[-count] if count < len(merits) else -np.inf
    contenders = np.flatnonzero(merits >= floor)
    return contenders[np.lexsort((sizes[contenders], -merits[contenders]))[:count]]
