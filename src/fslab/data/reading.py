"""How a table's columns were read. A model keeps this, so that it means the same everywhere."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.frames import as_frame, is_frame
from fslab.data.io.readers.base import DATE, NOMINAL, NUMERIC, Column, Options, assemble
from fslab.data.io.readers.formats import read_file
from fslab.data.io.readers.values import marked_missing
from fslab.data.io.restoring import bare, restore_labels, restore_numbers
from fslab.data.io.sources import locate
from fslab.data.io.summary import count, listing
from fslab.data.schema import Schema, as_text
from fslab.errors import require

#: The options that give cells their meaning, and so hold for all new data.
_MEANING = ("missing", "first_year", "percent")
#: The options that say how the training file was saved. A new file may be saved in another way.
_SAVING = ("encoding", "sheet", "header", "separator")
#: A column of blanks is refused if it is less likely than this.
_BY_CHANCE = 0.01


@dataclass(frozen=True)
class Reading:
    """How each column was read in training, to be repeated on new data.

    Attributes
    ----------
    columns : dict
        For each feature, its kind and spelling.
    options : dict
        The options of ``read_dataset`` that matter for new data.
    """

    columns: Mapping[str, Column] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, X: pd.DataFrame, spelling: Mapping[str, Column], options: Options) -> Reading:
        """The reading that gave the training rows ``X``."""
        columns, shares = {}, X.isna().to_numpy().mean(axis=0).tolist()
        for name, dtype, share in zip(X.columns.tolist(), X.dtypes.tolist(), shares, strict=True):
            column = spelling.get(name, Column(NUMERIC))
            if isinstance(dtype, pd.CategoricalDtype):
                column = Column(NOMINAL, labels=tuple(map(as_text, dtype.categories.tolist())))
            elif share < 1 and (column.kind == DATE or (column.grouped and column.decimal == ",")):
                values = X[name].dropna()
                span = (float(values.min()), float(values.max()))
                column = column._replace(span=span, whole=bool((values % 1 == 0).all()))
            columns[name] = column._replace(missing_share=share)
        given = {name: getattr(options, name) for name in (*_MEANING, *_SAVING)}
        given = {name: each for name, each in given.items() if each is not None}
        return cls(columns, given | dict(options.usual or {}))

    @classmethod
    def of_schema(cls, schema: Schema, date_format: str | None = None, **options: Any) -> Reading:
        """The reading of a model that fslab 0.1.0 stored, which knows only its columns' types."""
        options = {"percent": "number", "first_year": 1969} | options  # as that release read them
        columns = {
            name: Column(NOMINAL, labels=tuple(schema.levels[j].tolist()))
            if j in schema.levels
            else Column(NUMERIC, date_format=date_format)
            for j, name in enumerate(schema.names.tolist())
        }
        return cls(columns, {name: each for name, each in options.items() if each is not None})

    def to_dict(self) -> dict[str, Any]:
        """The reading as data that JSON can hold."""
        usual = Column._field_defaults
        columns = {
            name: {
                key: list(value) if isinstance(value, tuple) else value
                for key, value in column._asdict().items()
                if value != usual.get(key)
            }
            for name, column in self.columns.items()
        }
        return {"columns": columns, "options": dict(self.options)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Reading:
        columns = {name: Column(**fields) for name, fields in data["columns"].items()}
        for name, column in columns.items():
            columns[name] = column._replace(labels=tuple(column.labels), span=tuple(column.span))
        return cls(columns, dict(data["options"]))

    def select(self, names: Iterable[str]) -> Reading:
        """The reading of some columns. It holds nothing of the others."""
        return replace(self, columns={name: self.columns[name] for name in names})

    def file_options(self, **given: Any) -> Options:
        """How to read these columns from a new file. The ``given`` options override training's."""
        meaning = {name: each for name, each in self.options.items() if name in _MEANING}
        saving = {name: each for name, each in self.options.items() if name not in _MEANING}
        types = {
            name: NOMINAL if c.kind == NOMINAL else NUMERIC for name, c in self.columns.items()
        }
        options = Options.of(**meaning | given | {"types": types})
        return replace(options, other_type=NOMINAL, trained=self.columns, usual=saving)

    def read(self, path: Any, **given: Any) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """Every row of a new file, as ``apply`` gives it, and notes on what was skipped.

        Other columns come as text. The ``given`` options of ``read_dataset`` override training's.
        """
        source, options = locate(path), self.file_options(**given)
        contents = read_file(source.path, options, source.name)
        require(len(contents.frame), f"{source.name} has no rows.")
        # These floats were read rightly, so none can be a misread thousand.
        columns = {n: c if c.kind == DATE else c._replace(span=()) for n, c in self.columns.items()}
        reading = Reading(columns, {"missing": options.missing})
        frame, dates = reading.apply(contents.frame), contents.frame.select_dtypes("datetime")
        frame[dates.columns] = dates  # a model counts them in seconds, and `reduce` writes dates
        return frame, contents.notes

    def apply(self, frame: Any) -> Any:
        """New data as training saw its own: categoricals, and floats with dates in seconds.

        The frame may come from ``pandas.read_csv``, from JSON or from ``load``. Columns that the
        reading lacks pass unchanged, and so does an array, which has no names. Where a cell's
        meaning was lost on the way, an ``InputError`` names the column.
        """
        if not is_frame(frame):
            return frame
        frame = as_frame(frame)
        names = [self._name(each) for each in frame.columns.tolist()]
        frame, options = frame.set_axis(names, axis=1), self.file_options()
        known = [j for j, name in enumerate(names) if name in self.columns]
        if not known:
            return frame
        dtypes = frame.dtypes.tolist()
        plain = [j for j in known if _is_plain(dtypes[j], self.columns[names[j]])]
        block = frame.iloc[:, plain].to_numpy(np.float64).T
        values = dict(zip(plain, marked_missing(block, options.missing), strict=True))
        rest = {j: frame.iloc[:, j] for j in known if j not in values}
        numeric = {j: rest.pop(j) for j in list(rest) if self.columns[names[j]].kind != NOMINAL}
        values |= zip(numeric, restore_numbers(list(numeric.values()), options), strict=True)
        values |= {
            j: restore_labels(cells, self.columns[names[j]], options) for j, cells in rest.items()
        }
        read = assemble([names[j] for j in known], [values[j] for j in known])
        read = read.replace([np.inf, -np.inf], np.nan).set_axis(frame.index)
        others = [j for j in range(len(names)) if j not in values]
        return (
            pd.concat([read, frame.iloc[:, others]], axis=1)
            .iloc[:, np.argsort(known + others)]
            .set_axis(names, axis=1)
        )

    def check(self, frame: pd.DataFrame) -> list[str]:
        """Notes on the values of a frame from ``read`` that a model must take as missing.

        A column without any known value is refused. Blanks are let pass in a single row, or in so
        few rows that training's share of blanks explains them.
        """
        notes, names = [], [name for name in self.columns if name in frame.columns]
        for name, n_blank in frame[names].isna().sum().items():
            column, n_unseen, about = self.columns[name], 0, "is blank in every row"
            if column.kind == NOMINAL:
                unseen = frame[name][frame[name].array.codes >= len(column.labels)]
                if n_unseen := len(unseen):
                    labels = listing([repr(each[:40]) for each in unseen.unique()])
                    about = f"has {count(n_unseen, 'value')} that training never saw: {labels}"
            if n_blank + n_unseen == len(frame):
                chance = 1 if len(frame) == 1 else (column.missing_share or 0) ** len(frame)
                known = listing([repr(each) for each in column.labels])
                require(
                    not n_unseen and chance >= _BY_CHANCE,
                    f"The model needs a known value in column {name!r}, which {about}."
                    + (f" Training saw {known}." if n_unseen else ""),
                )
            elif not n_unseen:
                continue
            notes.append(f"Column {name!r} {about}. Such values count as missing.")
        return notes

    def _name(self, name: Any) -> Any:
        """A column's name as fslab's readers give it, if that is one of the reading's."""
        if name in self.columns:
            return name
        if isinstance(name, int) and self.options.get("header") is False:
            ours = f"column_{name + 1}"
        elif unnamed := re.fullmatch(r"Unnamed: (\d+)", str(name)):
            ours = f"unnamed_{int(unnamed[1]) + 1}"
        else:
            ours = bare(str(name))
        return ours if ours in self.columns else name


def _is_plain(dtype: Any, column: Column) -> bool:
    return column.kind == NUMERIC and not column.span and dtype.kind in "fiu"
