"""A table as a task: features, target, and an account of what was left out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from fslab.data.io.draft import Draft
from fslab.data.io.readers.base import Column, Options, as_names
from fslab.data.io.readers.remote import fetch_openml
from fslab.data.io.screening import ROW_ID
from fslab.data.io.sources import Source, locate
from fslab.data.io.summary import count, describe, listing
from fslab.data.io.tidying import as_features, as_times, complete
from fslab.data.reading import Reading
from fslab.data.table import Table
from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import public, require, require_count


@dataclass(frozen=True, eq=False)
class Dataset:
    """A task, and where it came from.

    Attributes
    ----------
    X : DataFrame
        Nominal columns are categorical; numeric ones, and dates in seconds, are float64.
    y : Series
        Categorical, with labels as text; or float64, for regression.
    groups, times : Series or None
        What keeps rows together, whether named or found, or the column that orders them.
    n_test : int
        How many of the last rows came from a test file.
    md5 : str
        The digest of the file's bytes, as DVC records it, or else of the table's content.
    source : str
        A name, a path, or a URL without credentials and query.
    set_aside : dict
        For each column that is neither a feature nor the target, the reason.
    relevant : tuple of str or None
        In generated data, the features that determine the class.
    redundant : dict
        In generated data, the relevant feature that each redundant one copies.
    notes : tuple of str
        What else was skipped or changed in reading, as sentences.
    spelling, options
        How the columns were spelled and the file was read. ``reading`` is made from these.
    """

    X: pd.DataFrame = field(repr=False)
    y: pd.Series = field(repr=False)
    groups: pd.Series | None = field(default=None, repr=False)
    times: pd.Series | None = field(default=None, repr=False)
    n_test: int = 0
    md5: str = ""
    source: str = ""
    set_aside: dict[str, str] = field(default_factory=dict)
    relevant: tuple[str, ...] | None = None
    redundant: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    spelling: Mapping[str, Column] = field(default_factory=dict, repr=False)
    options: Options = field(default_factory=Options, repr=False)

    @property
    def task(self) -> str:
        """Either "classification" or "regression"."""
        return CLASSIFICATION if isinstance(self.y.dtype, pd.CategoricalDtype) else REGRESSION

    @cached_property
    def reading(self) -> Reading:
        """How the features were read, for a model to repeat on new data."""
        return Reading.of(self.X.iloc[: len(self.X) - self.n_test], self.spelling, self.options)

    @cached_property
    def table(self) -> Table:
        """The encoded table."""
        return Table.encode(self.X, self.y, groups=self.groups, times=self.times, task=self.task)

    @property
    def ids(self) -> list[str]:
        """The columns set aside as row ids."""
        return [name for name, reason in self.set_aside.items() if reason == ROW_ID]

    def summary(self) -> str:
        """What was read, what was left out and why, and any column that gives the target away."""
        return self._summary

    @cached_property
    def _summary(self) -> str:
        lines = describe(self.table, str(self.y.name), self.n_test, self.set_aside)
        return "\n".join([*lines, *self.notes])


def read_dataset(
    path: str | os.PathLike | pd.DataFrame | Source,
    target: str | None = None,
    *,
    task: str = "auto",
    sha256: str | None = None,
    drop: str | Sequence[str] | None = (),
    types: Mapping[str, str] | None = None,
    group: str | bool | None = None,
    time: str | None = None,
    test: str | os.PathLike | pd.DataFrame | None = None,
    test_sha256: str | None = None,
    max_rows: int | None = None,
    **options: Any,
) -> Dataset:
    """Read a task from a file, such as CSV, ARFF, Excel or Parquet, or from a frame.

    Parameters
    ----------
    path : str, path or frame
        A built-in table's name, a path, a URL, or a frame of pandas, Polars or Arrow.
    target : str, optional
        The column to predict. By default the last, or the one that a KEEL file names.
    task : {"auto", "classification", "regression"}
        With "auto", text and at most ten whole numbers are classes, and other numbers are not.
    sha256, test_sha256 : str, optional
        The checksums of the file and the test file. A URL needs one.
    drop : str or list of str
        Columns to leave out.
    types : dict, optional
        "numeric" or "nominal" for some columns. These are never set aside.
    group, time : str, optional
        A column whose equal values stay in one fold, or one that orders the rows. With neither,
        a subject's rows and copies of a row are looked for and grouped, unless ``group=False``.
    test : str, path or frame, optional
        A file of test rows. They come last, and decide nothing about the columns.
    max_rows : int, optional
        Keep a fixed, stratified sample of this many rows, besides any test rows.
    missing : list of str, optional
        The marks of a missing value, besides an empty cell. Among labels they replace "?".
    sheet : str, optional
        A workbook's sheet. By default the largest.
    percent : {"fraction", "number"}
        Whether 5% is 0.05, the default, or 5.
    separator, decimal, encoding, date_format, first_year, header : optional
        Needed only for a file that is ambiguous; the error then names the option.
    """
    settings = Options.of(types=types, **options)
    require_count("max_rows", max_rows, 2, optional=True)
    require(group is not True, "dataset.group is a column's name, or false for no groups.")
    groups, times = as_names(None if group is False else group), as_names(time)
    require(not (groups and times), "Give dataset.group or dataset.time, not both.")
    require(len(groups + times) <= 1, "dataset.group and dataset.time each take one column.")
    roles = dict.fromkeys(as_names(drop), "dropped on request")
    roles |= dict.fromkeys(groups, "the group") | dict.fromkeys(times, "the time")

    draft = Draft(locate(path, sha256), settings, roles, keep_typed=times)
    draft.take_target(None if target is None else str(target), task)
    if group is None and time is None:
        draft.find_groups()
    draft.keep_features(besides=groups + times)
    if max_rows is not None:
        draft.sample(max_rows)
    n_training = len(draft.frame)
    if test is not None:
        draft.append_test(locate(test, test_sha256), growing=groups)

    frame = draft.frame.reset_index(drop=True)
    X, n_infinite = as_features(frame[draft.features])
    if n_infinite:
        draft.notes.append(f"Read {count(n_infinite, 'infinite value')} as missing.")
    return Dataset(
        X,
        frame[draft.target],
        groups=complete(frame[groups[0]]) if groups else draft.groups,
        times=as_times(frame[times[0]]) if times else None,
        n_test=len(frame) - n_training,
        md5=draft.source.md5(draft.contents.frame),
        source=draft.source.name,
        set_aside=draft.set_aside,
        notes=tuple(draft.notes),
        spelling=draft.spelling,
        options=replace(settings, separator=draft.contents.separator, usual=draft.layout),
    )


def fetch_openml_dataset(
    id: int, target: str | None = None, server: str = "https://www.openml.org", **options: Any
) -> Dataset:
    """Read an OpenML dataset, checked against its published digest and cached.

    OpenML's description gives the default target, the row id and the columns to ignore. The
    options are those of ``read_dataset``.
    """
    about, path = fetch_openml(id, server)
    targets, ids, ignored = (
        [name.strip('" ') for each in as_names(about.get(key)) for name in each.split(",")]
        for key in ("default_target_attribute", "row_id_attribute", "ignore_attribute")
    )
    require(
        target is not None or len(targets) <= 1,
        f"OpenML dataset {id} has several targets: {listing([repr(each) for each in targets])}. "
        "Choose one with dataset.target.",
    )
    reasons = dict.fromkeys(ignored, "ignored on OpenML") | dict.fromkeys(ids, ROW_ID)
    if len(targets) > 1:
        reasons |= dict.fromkeys(targets, "another target")
    source = Source(path, public(about["url"]), reasons)
    dataset = read_dataset(
        source, next(iter(targets), None) if target is None else target, **options
    )
    if about.get("status") != "deactivated":
        return dataset
    note = f"OpenML has deactivated dataset {id}, which it does when it finds faults in one."
    return replace(dataset, notes=(*dataset.notes, note))
