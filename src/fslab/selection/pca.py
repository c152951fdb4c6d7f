"""Principal components of the standardised columns."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from fslab.data.dense import DenseEncoding
from fslab.data.schema import Schema
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.selection.base import Reducer

#: A run's record has room for this many loadings (20 MB), of the inputs with the largest ones.
_DESCRIBED_LOADINGS = 10**6
#: Shares of the variance, and loadings, that differ by less than this differ by rounding alone.
_TIE = 1e-10


class PCA(Reducer):
    """Replace the columns by the leading components of their correlation matrix, as Weka does.

    Nominal columns become indicators, and missing values the mean or mode. The class is not used.

    Parameters
    ----------
    variance : float, default=0.95
        Keep the fewest components that explain at least this share of the variance.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_encoded_columns)
        The loadings. The largest of each component is positive.
    explained_variance_ratio_ : ndarray of shape (n_components,)
    encoding_ : DenseEncoding
        Gives the standardised columns, without the constant ones.
    """

    def __init__(self, variance: float = 0.95) -> None:
        self.variance = variance

    def _check_params(self) -> None:
        require(
            isinstance(self.variance, Real) and 0 < float(self.variance) <= 1,
            f"variance must be a number above 0 and at most 1, not {self.variance!r}.",
        )

    def fit_table(self, table: Table, rows: np.ndarray) -> Self:
        self._adopt(table)
        self.encoding_ = _standardising(table, rows)
        X = self.encoding_.transform(table, rows)
        wide = X.shape[1] > len(X)
        squares, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
        shares = squares[::-1].clip(0) / squares.sum()
        count = np.searchsorted(shares.cumsum(), self.variance - _TIE) + 1
        components = vectors.T[::-1][:count]
        if wide:
            components = components @ X
            components /= np.linalg.norm(components, axis=1, keepdims=True)
        for loadings in components:
            sizes = np.abs(loadings)
            loadings *= np.sign(loadings[np.argmax(sizes > sizes.max() - _TIE)])
        self.components_ = np.ascontiguousarray(components)
        self.explained_variance_ratio_ = shares[:count]
        return self

    def reduce(self, table: Table) -> tuple[Table, np.ndarray]:
        values = self.components_ @ self.encoding_.transform(table, table.rows).T
        schema = Schema(self.get_feature_names_out().astype(str), {}, named=True)
        return replace(table, values=values, schema=schema), np.arange(len(values), dtype=INDEX)

    def transform(self, X: Any) -> Any:
        """The rows' scores on the components. A frame gives a frame."""
        check_is_fitted(self)
        frame = self._locate(X, np.arange(self.n_features_in_))
        table = Table.unlabelled(self.schema_.encode(frame), self.schema_)
        scores = self.reduce(table)[0].values.T
        if isinstance(X, pd.DataFrame) or scores.shape[1] == 0:
            return pd.DataFrame(scores, frame.index, self.get_feature_names_out())
        return scores

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """``pc1``, ``pc2`` and so on."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array([f"pc{i + 1}" for i in range(len(self.components_))], object)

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
                "component": self.get_feature_names_out(),
                "explained_variance": self.explained_variance_ratio_,
            }
        )
        loadings = pd.DataFrame(self.components_[:, shown], columns=inputs)
        return {"loadings": pd.concat([components, loadings], axis=1)}


def _standardising(table: Table, rows: np.ndarray) -> DenseEncoding:
    """An encoding that gives mean 0 and sample deviation 1 to indicators as well as numbers."""
    encoding = DenseEncoding.fit(table, rows, table.columns, impute=True, scale=False)
    X = encoding.transform(table, rows)
    varies, center = np.ptp(X, axis=0) > 0, X.mean(axis=0)
    X -= center
    deviation = np.sqrt(np.einsum("ij,ij->j", X, X) / max(len(rows) - 1, 1))
    varies &= deviation > 0
    encoding = encoding._replace(center=center, scale=deviation)
    return DenseEncoding(*(field[varies] for field in encoding))
