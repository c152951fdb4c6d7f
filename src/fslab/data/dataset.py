"""A file as a classification task: features, target, and an account of what was left out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from fslab.data.io.readers.base import DATE, ISO, NOMINAL, NUMERIC, Column, Options, as_names
from fslab.data.io.readers.formats import read_file
from fslab.data.io.readers.remote import describe_openml, digest, download
from fslab.data.io.screening import ROW_ID, screen
from fslab.data.io.sources import Source, locate
from fslab.data.io.summary import count, describe, listing
from fslab.data.io.tidying import append_rows, as_classes, as_numbers
from fslab.data.reading import Reading
from fslab.data.sampling import stratified_rows
from fslab.data.table import Table
from fslab.errors import public, require, require_count, unknown

#: This many distinct labels can be classes however few the rows are.
_FEW_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Dataset:
    """A classification task, and where it came from.

    Attributes
    ----------
    X : DataFrame
        Nominal columns are categorical; numeric ones, and dates in seconds, are float64.
    y : Series
        Categorical, with labels as text.
    groups, times : Series or None
        The column that keeps rows together, or the one that orders them.
    n_test : int
        How many of the last rows came from a test file.
    md5 : str
        The digest of the file's bytes, as DVC records it, or of generated content.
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

    @cached_property
    def reading(self) -> Reading:
        """How the features were read, for a model to repeat on new data."""
        return Reading.of(self.X.iloc[: len(self.X) - self.n_test], self.spelling, self.options)

    @cached_property
    def table(self) -> Table:
        """The encoded table."""
        return Table.encode(self.X, self.y, groups=self.groups, times=self.times)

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
    path: str | os.PathLike | Source,
    target: str | None = None,
    *,
    sha256: str | None = None,
    drop: str | Sequence[str] | None = (),
    types: Mapping[str, str] | None = None,
    group: str | None = None,
    time: str | None = None,
    test: str | os.PathLike | None = None,
    test_sha256: str | None = None,
    max_rows: int | None = None,
    **options: Any,
) -> Dataset:
    """Read a classification task from a CSV, TSV, ARFF, Excel or Parquet file.

    Parameters
    ----------
    path : str or path
        A built-in table's name, a path or a URL.
    target : str, optional
        The column to predict. By default the last, or the one that a KEEL file names.
    sha256, test_sha256 : str, optional
        The checksums of the file and the test file. A URL needs one.
    drop : str or list of str
        Columns to leave out.
    types : dict, optional
        "numeric" or "nominal" for some columns. These are never set aside.
    group, time : str, optional
        A column whose equal values stay in one fold, or one that orders the rows.
    test : str or path, optional
        A file of test rows. They come last, and decide nothing about the columns.
    max_rows : int, optional
        Keep a fixed, stratified sample of this many rows, besides any test rows.
    missing : list of str, optional
        The marks of a missing value, in place of the usual ones. An empty cell always is one.
    sheet : str, optional
        A workbook's sheet. By default the largest.
    separator, decimal, encoding, date_format, header : optional
        Needed only for a file that is ambiguous; the error then names the option.
    """
    settings = Options.of(types=types, **options)
    require_count("max_rows", max_rows, 2, optional=True)
    require(group is None or time is None, "Give dataset.group or dataset.time, not both.")
    roles = dict.fromkeys(as_names(drop), "dropped on request")
    roles |= dict.fromkeys(as_names(group), "the group") | dict.fromkeys(as_names(time), "the time")
    as_text = dict.fromkeys(roles.keys() - as_names(time), NOMINAL)

    source = path if isinstance(path, Source) else locate(path, sha256)
    contents = read_file(
        source.path, replace(settings, types=as_text | dict(settings.types)), source.name
    )
    frame, named, notes = contents[:3]
    target = str(target) if target is not None else named or frame.columns[-1]
    for name in [target, *roles, *settings.types]:
        if name not in frame.columns:
            raise unknown("column", name, frame.columns)
    require(target not in roles, f"The target {target!r} cannot also be {roles.get(target)}.")

    found = screen(frame.drop(columns=[target, *roles, *settings.types]))
    label_type = {target: _kind(frame[target].dtype)}
    frame, notes = _labelled(frame, target, source.name, notes)
    n_classes = _count_classes(frame[target], label_type[target], target in settings.types)
    set_aside = roles | found
    features = frame.columns.drop([target, *set_aside])
    require(
        len(features),
        f"{source.name} has no features besides the target {target!r}. "
        + (
            f"Set aside: {listing([f'{name!r} ({why})' for name, why in set_aside.items()])}."
            if set_aside
            else "If it should, give dataset.separator."
        ),
    )
    frame = frame[[*features.tolist(), target, *as_names(group), *as_names(time)]]
    if max_rows is not None and max_rows < len(frame):
        require(max_rows >= n_classes, f"max_rows must be at least {n_classes}, one a class.")
        notes += (f"Kept a stratified sample of {max_rows:,} of {len(frame):,} rows.",)
        frame = frame.iloc[stratified_rows(frame[target].array.codes, max_rows)]

    n_training = len(frame)
    dates = [name for name, dtype in frame.dtypes.items() if dtype.kind == "M"]
    spelling = dict.fromkeys(dates, Column(DATE, date_format=ISO)) | dict(contents.spelling)
    if test is not None:
        kinds = {name: _kind(dtype) for name, dtype in frame.dtypes.items()} | label_type
        held_out, notes = _read_test(locate(test, test_sha256), settings, kinds, target, notes)
        frame, n_unseen = append_rows(frame, held_out, growing=[target, *as_names(group)])
        if n_unseen:
            notes += (f"Read {count(n_unseen, 'value')} seen only in the test file as missing.",)

    frame = frame.reset_index(drop=True)
    X, n_infinite = as_numbers(frame[features])
    if n_infinite:
        notes += (f"Read {count(n_infinite, 'infinite value')} as missing.",)
    return Dataset(
        X,
        frame[target],
        groups=None if group is None else _complete(frame[str(group)]),
        times=None if time is None else _times(frame[str(time)]),
        n_test=len(frame) - n_training,
        md5=digest(source.path, "md5"),
        source=source.name,
        set_aside=set_aside,
        notes=notes,
        spelling=spelling,
        options=replace(settings, separator=contents.separator),
    )


def fetch_openml_dataset(
    id: int, target: str | None = None, server: str = "https://www.openml.org", **options: Any
) -> Dataset:
    """Read an OpenML dataset, checked against its published digest and cached.

    OpenML's description gives the default target, the row id and the columns to ignore. The
    options are those of ``read_dataset``.
    """
    about = describe_openml(id, server)
    target = target or about.get("default_target_attribute")
    ids, ignored = (
        [name.strip('" ') for each in as_names(about.get(key)) for name in each.split(",")]
        for key in ("row_id_attribute", "ignore_attribute")
    )
    wanted = {target, options.get("group"), options.get("time"), *(options.get("types") or ())}
    reasons = dict.fromkeys(ignored, "ignored on OpenML") | dict.fromkeys(ids, ROW_ID)
    reasons = {name: reason for name, reason in reasons.items() if name not in wanted}
    source = Source(download(about["url"], about["md5"], "md5"), public(about["url"]))
    drop = [*as_names(options.pop("drop", None)), *reasons]
    dataset = read_dataset(source, target, drop=drop, **options)
    return replace(dataset, set_aside=dataset.set_aside | reasons)


def _kind(dtype: Any) -> str:
    return NOMINAL if isinstance(dtype, pd.CategoricalDtype) else NUMERIC


def _labelled(
    frame: pd.DataFrame, target: str, name: str, notes: tuple[str, ...]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows that have a class, with the target made categorical."""
    require(len(frame), f"{name} has no rows.")
    known = frame[target].notna()
    require(known.any(), f"The target {target!r} is missing in every row of {name}.")
    if not known.all():
        notes += (f"Dropped {count(int((~known).sum()), 'row')} of {name} without a target.",)
        frame = frame[known]
    frame[target] = as_classes(frame[target])
    return frame, notes


def _count_classes(y: pd.Series, kind: str, typed: bool) -> int:
    """The number of classes, which must be several but, unless the user insists, not very many."""
    n_classes = y.nunique()
    require(n_classes > 1, f"The target {y.name!r} has one class only: {y.iloc[0]!r}.")
    most = max(_FEW_CLASSES, len(y) / 2 if kind == NOMINAL else 2 * len(y) ** 0.5)
    require(
        n_classes <= most or (typed and kind == NOMINAL),
        f"The target {y.name!r} has {n_classes:,} distinct values in {len(y):,} rows, so it looks "
        "continuous or like an id, and fslab predicts classes. Name another with dataset.target, "
        "or make it nominal in dataset.types.",
    )
    return n_classes


def _read_test(
    source: Source, settings: Options, kinds: dict[str, str], target: str, notes: tuple[str, ...]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The labelled rows of a test file, read with the training file's columns and types."""
    frame = read_file(source.path, replace(settings, types=kinds, strict=False), source.name).frame
    absent = [repr(name) for name in kinds if name not in frame.columns]
    require(not absent, f"The test file {source.name} lacks {listing(absent)}.")
    return _labelled(frame[list(kinds)], target, source.name, notes)


def _complete(column: pd.Series) -> pd.Series:
    n_blank = int(column.isna().sum())
    require(not n_blank, f"Every row needs a {column.name!r}, but it is missing in {n_blank:,}.")
    return column


def _times(column: pd.Series) -> pd.Series:
    if _kind(column.dtype) == NOMINAL:
        # Months and quarters such as 2024-03 and 2024Q1 sort as text. Other words do not.
        labels = _complete(column).astype(str)
        wrong = labels[~labels.str.fullmatch(r"\d{4}-(\d\d|W\d\d)|\d{4}-?Q\d")]
        require(
            wrong.empty,
            f"The time column {column.name!r} must hold numbers or dates, not "
            f"{wrong.head(1).tolist()}. Give dataset.date_format, such as '%d.%m.%Y'.",
        )
        return labels
    return _complete(column)
