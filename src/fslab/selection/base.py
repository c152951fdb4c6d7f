"""What all selectors share: a scikit-learn transformer outside, a fit on a table inside."""

import logging
import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fslab.data.estimator import TableEstimator
from fslab.data.frames import is_frame
from fslab.data.schema import Columns, Schema
from fslab.data.table import INDEX, Table
from fslab.data.target import CLASSIFICATION, resolve_task
from fslab.errors import TaskError, require
from fslab.kernels.threads import using_threads
from fslab.selection.inputs import encode, misleading_columns
from fslab.selection.parts import named_columns, renumbered, require_task


class Reducer(TransformerMixin, TableEstimator, ABC):
    """A step that gives a learner fewer columns: a selector, or a projection such as PCA.

    Parameters
    ----------
    keep : list of names or positions, optional
        Columns that are kept whatever they score. They count towards ``k``.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text, booleans and categories are classes, and fractions are numbers. Whole
        numbers are what the selector's learner predicts; without one, classes if they are few.

    Attributes
    ----------
    set_aside_ : dict
        The columns of a frame that ``fit`` left out, such as row ids, with the reasons.
    """

    #: Whether the class has the two parameters above, takes numeric targets and reads row weights.
    #: If not, it is only ever given classes, and rows of equal weight.
    standard_interface: ClassVar[bool] = False
    #: Whether ``fit`` sets aside the columns that would be set aside in a file.
    _screens: ClassVar[bool] = True

    keep: Columns | None
    task: str
    set_aside_: dict[str, str]

    def fit(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        sample_weight: Any = None,
        times: Any = None,
    ) -> Self:
        """Learn from a frame or array. Inner folds keep rows with one ``groups`` label together;
        given each row's time in ``times``, they test only on later rows.

        A row of weight 2 counts as two rows. Weights that are not all whole are relative.
        """
        self._check_params()
        table, rows = encode(self, X, y, sample_weight, groups, times)
        aside = misleading_columns(self, table, rows) if self._screens and is_frame(X) else {}
        reasons = {str(table.schema.names[j]): why for j, why in aside.items()}
        if aside:
            listed = ", ".join(f"{name!r} ({why})" for name, why in reasons.items())
            message = f"Set aside {listed}. Name a column in keep to use it."
            require(len(aside) < len(table.columns), f"No column is left. {message}")
            logging.getLogger("fslab").info(message)
            self._fit_columns(table, rows, np.delete(table.columns, list(aside)))
        else:
            self.fit_table(table, rows)
        self.set_aside_ = reasons
        return self

    def _fit_columns(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> None:
        """Fit as if the table had no other columns, and then take on its whole layout."""
        fitted = renumbered(self, table.schema, columns).fit_table(table.select(columns), rows)
        self._adopt(table)
        own = {*self.get_params(deep=False), "schema_", "n_features_in_"}
        for name in vars(fitted).keys() - own:
            setattr(self, name, vars(fitted)[name])

    def _adopt(self, table: Table) -> None:
        super()._adopt(table)
        require_task(self, table.target.task)
        self.set_aside_ = {}

    def require_task(self, task: str) -> None:
        """Raise ``TaskError`` unless the method has a meaning for this kind of target."""
        own = self.task if self.standard_interface else CLASSIFICATION
        if own != "auto" and resolve_task(own, None) != task:
            raise TaskError(f"This {type(self).__name__} is for {own}, but the task is {task}.")

    @property
    def implied_task(self) -> str | None:
        """What whole numbers in ``y`` are taken for, if the method can take only one kind."""
        return None if self.standard_interface else CLASSIFICATION

    @property
    def takes_weights(self) -> bool:
        """Whether rows may differ in weight."""
        return self.standard_interface

    def _forced(self, schema: Schema) -> np.ndarray:
        """The columns that this selector, or one within it, must keep."""
        return named_columns(self, schema, "keep")

    def _candidates(self) -> np.ndarray:
        """The columns that took part in the fit."""
        return np.flatnonzero(~np.isin(self.schema_.names, list(self.set_aside_)))

    @abstractmethod
    def fit_table(self, table: Table, rows: np.ndarray) -> Self:
        """Learn from some rows of an encoded table, and from no others."""

    @abstractmethod
    def reduce(self, table: Table) -> tuple[Table, np.ndarray]:
        """A table with the same rows, and the columns of it that a learner should use."""

    def needed_columns(self) -> list[str]:
        """The columns of a new frame that ``transform`` reads."""
        return self.schema_.names.tolist()

    @property
    def holds_gil(self) -> bool:
        """Whether fits on several threads would only wait for each other."""
        return False

    def describe(self) -> dict[str, pd.DataFrame]:
        """Tables that explain the fit, by name. A run logs them."""
        return {}


class Selector(SelectorMixin, Reducer):
    """The base of fslab's selectors. A nominal column is kept or dropped whole.

    A fit has two steps: ``measure`` does the costly work, and ``_choose`` turns it into columns.
    Tuning measures once a fold, and then chooses for each value of the ``choice_params``.

    Attributes
    ----------
    selected_ : ndarray
        The numbers of the kept columns, in the order in which ``transform`` returns them.
    """

    #: The parameters, nested ones included, that ``measure`` does not read.
    choice_params: ClassVar[tuple[str, ...]] = ()
    #: The attributes with an entry for each column, and what one that was set aside gets in each.
    #: None stands for the least of the others and zero.
    _per_column: ClassVar[dict[str, Any]] = {"scores_": None, "p_values_": 1.0}

    @abstractmethod
    def measure(self, table: Table, rows: np.ndarray) -> Any:
        """Whatever ``_choose`` needs to know about the rows. This sets nothing on the selector."""

    @abstractmethod
    def _choose(self, measured: Any) -> np.ndarray:
        """Return the columns to keep, and set any other fitted attributes."""

    def fit_table(self, table: Table, rows: np.ndarray, measured: Any = None) -> Self:
        self._adopt(table)
        forced = self._forced(table.schema)
        with using_threads(getattr(self, "n_jobs", None)):
            if measured is None:
                measured = self._sharing(forced).measure(table, rows)
            chosen = np.array(self._choose(measured), dtype=INDEX)
        complete = np.isin(forced, chosen).all()
        self.selected_ = chosen if complete else np.union1d(chosen, forced).astype(INDEX)
        return self

    def _sharing(self, forced: np.ndarray) -> Self:
        """This selector; or a copy whose inner selectors all keep the forced columns."""
        inner = [
            f"{name}__keep"
            for name, part in vars(self).items()
            if isinstance(part, Selector) and part.standard_interface
        ]
        if not (inner and len(forced)):
            return self
        return clone(self).set_params(**dict.fromkeys(inner, forced.tolist()))

    def _fit_columns(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> None:
        super()._fit_columns(table, rows, columns)
        self.selected_ = columns[self.selected_]
        if (ranking := getattr(self, "ranking_", None)) is not None:
            self.ranking_ = np.append(columns[ranking], np.delete(table.columns, columns))
        for name, blank in self._per_column.items():
            if (found := np.asarray(getattr(self, name, ()))).shape == columns.shape:
                blank = np.fmin.reduce(found, initial=0.0) if blank is None else blank
                setattr(self, name, np.full(len(table.columns), blank, found.dtype))
                getattr(self, name)[columns] = found

    def _by_column(self, **found: np.ndarray) -> pd.DataFrame:
        """A row for each column that took part: its name, the findings, and whether it is kept."""
        frame = pd.DataFrame({"column": self.schema_.names, **found})
        if hasattr(self, "p_values_"):
            frame["p_value"] = self.p_values_
        return frame.assign(kept=self.get_support()).iloc[self._candidates()].reset_index(drop=True)

    def reduce(self, table: Table) -> tuple[Table, np.ndarray]:
        return table, self.selected_

    def needed_columns(self) -> list[str]:
        return self.schema_.names[self.selected_].tolist()

    def transform(self, X: Any) -> Any:
        """The kept columns. A frame stays a frame, so nominal columns stay nominal.

        If nothing is kept the result is a frame of no columns, from which fslab's learners
        predict the majority class or the mean.
        """
        check_is_fitted(self)
        # A run's model needs no warning, since its learner accepts a frame of no columns.
        if not len(self.selected_) and not hasattr(self, "_reading"):
            warnings.warn(
                f"{type(self).__name__} selected no features, since none was found to help. "
                "fslab's learners then predict the majority class or the mean, but other learners "
                "fail. To keep some anyway, set k, keep or a lower margin.",
                stacklevel=3,
            )
        return self._like(X, self._locate(X, self.selected_))

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The original layout, with zeros in the dropped columns."""
        return super().inverse_transform(np.asarray(X)[:, np.argsort(self.selected_)])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        in_table_order = super().get_feature_names_out(input_features)
        return in_table_order[np.argsort(np.argsort(self.selected_))]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "selected_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class KeepAll(Selector):
    """Keep every column: the baseline that a selection has to beat.

    Parameters
    ----------
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.

    Attributes
    ----------
    selected_ : ndarray
        The positions of the kept columns.

    Examples
    --------
    >>> from fslab.selection import KeepAll
    >>> KeepAll().fit([[0, 1], [1, 1]], ["a", "b"]).get_support().tolist()
    [True, True]
    """

    standard_interface = True
    _screens = False

    def __init__(self, *, keep: Columns | None = None, task: str = "auto") -> None:
        self.keep = keep
        self.task = task

    def measure(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return table.columns

    def _choose(self, measured: np.ndarray) -> np.ndarray:
        return measured
