"""Principal components of the standardised columns."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fslab.data.dense import DenseEncoding
from fslab.data.schema import Columns, Schema
from fslab.data.table import INDEX, Table
from fslab.data.target import resolve_task
from fslab.errors import require
from fslab.kernels.ties import TIE
from fslab.selection.base import Reducer

#: A run's record has room for this many loadings (20 MB), of the inputs with the largest ones.
_DESCRIBED_LOADINGS = 10**6


class PCA(Reducer):
    """Replace the columns by the leading components of their correlation matrix, as Weka does.

    Nominal columns become indicators, and missing values the mean or mode. No target is needed.

    Parameters
    ----------
    variance : float, default=0.95
        Keep the fewest components that explain at least this share of the variance.
    keep : list of names or positions, optional
        Columns that take no part, and follow the components as they are.
    task : str, default="auto"
        The kind of target, which has no effect on the components.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_encoded_columns)
        The loadings. The largest of each component is positive.
    explained_variance_ratio_ : ndarray of shape (n_components,)
    encoding_ : DenseEncoding
        Gives the standardised columns, without the constant ones.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import PCA
    >>> PCA().fit(load("iris")[0]).explained_variance_ratio_.round(2)
    array([0.73, 0.23])
    """

    standard_interface = True

    def __init__(
        self, variance: float = 0.95, *, keep: Columns | None = None, task: str = "auto"
    ) -> None:
        self.variance = variance
        self.keep = keep
        self.task = task

    def _check_params(self) -> None:
        require(
            isinstance(self.variance, Real) and 0 < float(self.variance) <= 1,
            f"variance must be a number above 0 and at most 1, not {self.variance!r}.",
        )

    def require_task(self, task: str) -> None:
        resolve_task(self.task, [0])  # only to check the name: components need no target

    def fit_table(self, table: Table, rows: np.ndarray) -> Self:
        self._adopt(table)
        columns = np.delete(table.columns, self._forced(table.schema))
        self.encoding_ = _standardising(table, rows, columns)
        X = self.encoding_.transform(table, rows)
        X *= np.sqrt(table.weights[rows])[:, None]
        wide = X.shape[1] > len(X)
        squares, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
        shares = squares[::-1].clip(0) / squares.sum()
        count = np.searchsorted(shares.cumsum(), self.variance - TIE) + 1
        components = vectors.T[::-1][:count]
        if wide:
            components = components @ X
            components /= np.linalg.norm(components, axis=1, keepdims=True)
        for loadings in components:
            sizes = np.abs(loadings)
            loadings *= np.sign(loadings[np.argmax(sizes > sizes.max() - TIE)])
        self.components_ = np.ascontiguousarray(components)
        self.explained_variance_ratio_ = shares[:count]
        return self

    def _fit_columns(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> None:
        super()._fit_columns(table, rows, columns)
        self.encoding_ = self.encoding_._replace(source=columns[self.encoding_.source])

    def reduce(self, table: Table) -> tuple[Table, np.ndarray]:
        forced, scores = self._forced(self.schema_), self._scores(table)
        values = np.vstack([scores, table.values[forced]]) if len(forced) else scores
        kept = self.schema_.select(forced)
        levels, ordinal = (
            {len(scores) + j: each for j, each in declared.items()}
            for declared in (kept.levels, kept.ordinal or {})
        )
        names = self.get_feature_names_out().astype(str)
        schema = Schema(names, levels, named=True, ordinal=ordinal or None)
        return replace(table, values=values, schema=schema), np.arange(len(values), dtype=INDEX)

    def _scores(self, table: Table) -> np.ndarray:
        return self.components_ @ self.encoding_.transform(table, table.rows).T

    def transform(self, X: Any) -> Any:
        """The rows' scores on the components, and any kept columns. A frame gives a frame."""
        check_is_fitted(self)
        columns = self._candidates()
        frame = self._locate(X, columns)
        values = self.schema_.select(columns).encode(frame)
        if len(columns) < self.n_features_in_:  # rows for the columns set aside, which none reads
            values = values[np.searchsorted(columns[:-1], np.arange(self.n_features_in_))]
        scores = self._scores(Table.unlabelled(values, self.schema_)).T
        names = self.get_feature_names_out()
        result = pd.DataFrame(scores, frame.index, names[: scores.shape[1]])
        kept = frame.iloc[:, np.searchsorted(columns, self._forced(self.schema_))]
        if kept.shape[1]:
            result = pd.concat([result, kept], axis=1).set_axis(names, axis=1)
        return self._like(X, result, scores.shape[1])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """``pc1``, ``pc2`` and so on, and then the kept columns."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        components = [f"pc{i + 1}" for i in range(len(self.components_))]
        return np.array([*components, *names[self._forced(self.schema_)]], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

    def describe(self) -> dict[str, pd.DataFrame]:
        names, levels = self.schema_.names, self.schema_.levels
        largest = np.abs(self.components_).max(axis=0, initial=0)
        room = _DESCRIBED_LOADINGS // max(len(self.components_), 1)
        shown = np.sort(np.argsort(-largest, kind="stable")[:room])
        inputs = [
            str(names[j]) if level < 0 else f"{names[j]}={levels[j][level]}"
            for j, level in zip(
                self.encoding_.source[shown], self.encoding_.level[shown], strict=True
            )
        ]
        components = pd.DataFrame(
            {
                "component": self.get_feature_names_out()[: len(self.components_)],
                "explained_variance": self.explained_variance_ratio_,
            }
        )
        loadings = pd.DataFrame(self.components_[:, shown], columns=inputs)
        return {"loadings": pd.concat([components, loadings], axis=1)}


def _standardising(table: Table, rows: np.ndarray, columns: np.ndarray) -> DenseEncoding:
    """An encoding that gives mean 0 and sample deviation 1 to indicators as well as numbers."""
    encoding = DenseEncoding.fit(table, rows, columns, impute=True, scale=False)
    X = encoding.transform(table, rows)
    weights = table.weights[rows]
    varies, center = np.ptp(X, axis=0) > 0, np.einsum("i,ij->j", weights, X) / weights.sum()
    X -= center
    deviation = np.sqrt(np.einsum("i,ij,ij->j", weights, X, X) / max(weights.sum() - 1, 1))
    varies &= deviation > 0
    encoding = encoding._replace(center=center, scale=deviation)
    return DenseEncoding(*(field[varies] for field in encoding))
