"""Rows that must stay in one fold although nobody said so: one subject's, and exact copies.

If such rows are split, a learner recognises a test row from its twin, and noise scores well.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fslab.data.io.screening import ID_NAME
from fslab.data.schema import Schema
from fslab.data.target import Target

#: Fewer values than this are categories, whatever the column's name.
_MIN_SUBJECTS = 10
#: Groups nearly fix the target if at most this share of its variation is left within them.
_NEARLY_FIXED = 0.4
#: Unless chance would give this many rows a target unlike their group's, agreement shows nothing.
_MIN_EVIDENCE = 8
#: Fewer copies than this, or than this share of a class, cannot move a score.
_MIN_COPIES, _MIN_COPY_SHARE = 3, 0.02
#: Copies are no coincidence if there are this many times as many as independent columns give.
_BEYOND_CHANCE = 10
#: A column whose name does not mark it as an id is looked for among this many first ones.
_FIRST_COLUMNS = 100
_BLOCK_CELLS = 2**21
#: Names that mark a subject, besides those of ids.
_SUBJECT_NAME = re.compile(
    r"(?i)name|(?:subject|patient|participant|person|customer|client|user|account|household"
    r"|speaker)[\W_]*(?:id|code|name|number|num)?"
)


class Grouping(NamedTuple):
    """The groups that were found."""

    codes: np.ndarray  #: a group for each row, counted from 0
    subject: str | None  #: the column that names the subjects, which is then no feature
    n_copies: int  #: how many rows repeat an earlier one, if those were grouped


def find_groups(frame: pd.DataFrame, features: pd.Index, target: Target) -> Grouping | None:
    """Group the training rows by subject and by exact copy, or return None if there is no need.

    Parameters
    ----------
    frame : DataFrame
        Every column but the target, as floats, dates and categoricals. One that is dropped or
        set aside can still name the subjects.
    features : Index
        The columns that a learner would see. Copies are equal in all of these.
    target : Target
    """
    subject = _subject(frame, target)
    copies = _copies(frame[features.drop(subject, errors="ignore")], target)
    found = [] if subject is None else [_codes(frame[subject])]
    found += [] if copies is None else [copies]
    if not found:
        return None
    n_copies = 0 if copies is None else len(copies) - int(copies.max()) - 1
    return Grouping(_joined(found), subject, n_copies)


def _subject(frame: pd.DataFrame, target: Target) -> str | None:
    """The id-like column that nearly fixes the target. Of several, the one with fewest values."""
    found = {}
    for position, name in enumerate(frame.columns.tolist()):
        named = ID_NAME.search(str(name)) or _SUBJECT_NAME.fullmatch(str(name))
        if (named or position < _FIRST_COLUMNS) and _is_discrete(column := frame[name]):
            codes = _codes(column)
            if _fixes(codes, target) and (named or _holds_codes(column, target)):
                found[name] = codes.max()
    return min(found, key=found.__getitem__, default=None)


def _is_discrete(column: pd.Series) -> bool:
    """Whether the column holds labels or whole numbers, and enough different ones."""
    if column.dtype.kind in "mM" or (column.dtype.kind == "f" and (column[:1000] % 1).any()):
        return False
    return column.nunique() >= _MIN_SUBJECTS


def _holds_codes(column: pd.Series, target: Target) -> bool:
    """Whether the values alone look like ids: many, each on a few rows, and without a meaning."""
    first_rows = np.flatnonzero(column.notna() & ~column.duplicated())
    if not len(column) ** 0.5 <= len(first_rows) <= len(column) / 2:
        return False
    values = column.iloc[first_rows]
    if column.dtype.kind not in "fiu":
        return bool(values.astype(str).str.contains(r"\d|@").all())
    # Rows with neighbouring values of a measurement have like targets. With ids they do not.
    neighbours = np.repeat(first_rows[np.argsort(values.to_numpy())], 2)[1:-1]
    pairs = np.arange(len(neighbours)) // 2
    share = _within_share(pairs, Target(target.values[neighbours], target.classes))
    return share > min(0.8, 1 - 2.5 / len(first_rows) ** 0.5)  # von Neumann's ratio


def _codes(column: pd.Series) -> np.ndarray:
    """A code for each value. Each blank cell gets one of its own."""
    codes, values = pd.factorize(column)
    codes[codes < 0] = len(values) + np.arange(np.count_nonzero(codes < 0))
    return codes


def _fixes(codes: np.ndarray, target: Target) -> bool:
    """Whether rows of one group have much the same target, on enough rows to rule out chance."""
    n_repeats = len(codes) - codes.max() - 1
    shares = np.bincount(target.strata(np.arange(len(codes)))) / len(codes)
    enough = n_repeats * (1 - shares @ shares) >= _MIN_EVIDENCE
    return enough and _within_share(codes, target) <= _NEARLY_FIXED


def _within_share(codes: np.ndarray, target: Target) -> float:
    """The mean square within groups over the total: of the classes' indicators, or of ranks."""
    ranks = pd.Series(target.values).rank().to_numpy() if target.classes is None else None

    def mean_square(groups: np.ndarray) -> float:
        sizes = np.bincount(groups)
        if ranks is not None:
            squares = np.sum((ranks - (np.bincount(groups, ranks) / sizes)[groups]) ** 2)
        else:
            counts = coo_array((np.ones(len(groups)), (groups, target.values))).tocsr()
            squares = len(groups) - np.sum(counts.power(2).sum(axis=1) / sizes)
        return squares / max(len(groups) - len(sizes), 1)

    total = mean_square(np.zeros_like(codes))
    return mean_square(codes) / total if total > 0 else np.inf


def _copies(X: pd.DataFrame, target: Target) -> np.ndarray | None:
    """A code for each distinct row, if rows repeat more often than chance would have them."""
    hashes = np.zeros(len(X), np.uint64)
    for block in _cell_hashes(X):
        hashes += block.sum(axis=0)
        if len(pd.unique(hashes)) > len(X) - _MIN_COPIES:
            return None
    strata = target.strata(np.arange(len(X)))
    n_copies = np.bincount(strata, pd.Index(hashes).duplicated())
    if not (n_copies >= np.maximum(_MIN_COPIES, _MIN_COPY_SHARE * np.bincount(strata))).any():
        return None

    # Chance gives about as many equal pairs as independent columns would. Where columns depend on
    # each other it gives more, but then also many more pairs that differ in a single column.
    n_equal, n_pairs, n_near = _equal_pairs(hashes), len(X) * (len(X) - 1) / 2, 0
    by_chance = n_pairs
    for cells in (column for block in _cell_hashes(X) for column in block):
        by_chance *= _equal_pairs(cells) / n_pairs
        if (n_near := n_near + _equal_pairs(hashes - cells) - n_equal) > n_equal:
            return None
    return pd.factorize(hashes)[0] if n_equal > _BEYOND_CHANCE * by_chance else None


def _cell_hashes(X: pd.DataFrame) -> Iterator[np.ndarray]:
    """For blocks of columns in turn, a hash of each cell and its column: (columns, rows)."""
    stride, rng = max(1, _BLOCK_CELLS // len(X)), np.random.default_rng(1)
    for start in range(0, X.shape[1], stride):
        block = X.iloc[:, start : start + stride]
        values = np.nan_to_num(Schema.of(block).encode(block), nan=np.inf) + 0.0  # -0.0 is 0.0
        salted = values.view(np.uint64) ^ rng.integers(
            2**64, size=(len(values), 1), dtype=np.uint64
        )
        yield pd.util.hash_array(salted.ravel()).reshape(values.shape)


def _equal_pairs(values: np.ndarray) -> int:
    counts = np.bincount(pd.factorize(values)[0])
    return int(counts @ (counts - 1)) // 2


def _joined(groupings: list[np.ndarray]) -> np.ndarray:
    """The finest groups that split none of the given ones."""
    rows = np.tile(np.arange(n_rows := len(groupings[0])), len(groupings))
    first = np.concatenate([np.unique(each, return_index=True)[1][each] for each in groupings])
    return connected_components(coo_array((np.ones(len(rows)), (rows, first)), (n_rows, n_rows)))[1]
