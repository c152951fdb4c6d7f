"""The steps from a file's contents to a dataset."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fslab.data.grouping import find_groups
from fslab.data.io.readers.base import DATE, ISO, NOMINAL, NUMERIC, Column, Options
from fslab.data.io.readers.formats import read_file
from fslab.data.io.screening import screen
from fslab.data.io.sources import Source, is_weka_reference
from fslab.data.io.summary import count, listing
from fslab.data.io.targets import (
    as_classes,
    check_test_classes,
    choose_task,
    null_labels,
    with_target,
)
from fslab.data.io.tidying import append_rows
from fslab.data.sampling import stratified_rows
from fslab.data.target import CLASSIFICATION, REGRESSION, TASKS, Target
from fslab.errors import require, unknown

_TASK_OF_TYPE = {NUMERIC: REGRESSION, NOMINAL: CLASSIFICATION}


class Draft:
    """A table on its way to being a dataset. The steps are taken in the order of the methods.

    ``roles`` gives the reason for each column that the user keeps from being a feature. Those are
    read as text, so that none can be refused, except for the ones in ``keep_typed``.
    """

    def __init__(
        self, source: Source, options: Options, roles: Mapping[str, str], keep_typed: list[str]
    ) -> None:
        self.source, self.options, self.roles = source, options, roles
        self.groups: pd.Series | None = None
        unread = [name for name in [*roles, *source.ignored] if name not in keep_typed]
        self._types = dict.fromkeys(unread, NOMINAL) | dict(options.types)
        self._read()

    def _read(self) -> None:
        options = replace(self.options, types=self._types)
        self.contents = contents = read_file(self.source.path, options, self.source.name)
        self.frame, self.notes = contents.frame.copy(deep=False), list(contents.notes)
        dates = [name for name, dtype in self.frame.dtypes.items() if dtype.kind == "M"]
        self.spelling = dict.fromkeys(dates, Column(DATE, date_format=ISO)) | {**contents.spelling}

    def take_target(self, name: str | None, task: str) -> None:
        """Choose the target and the task, set columns aside, and drop rows without a target."""
        if task not in ("auto", *TASKS):
            raise unknown("task", task, ("auto", *TASKS))
        columns, types = self.frame.columns, self.options.types
        self.target = target = name or self.contents.target or columns[-1]
        for each in [target, *self.roles, *types]:
            if each not in columns:
                raise unknown("column", each, columns)
        role = self.roles.get(target)
        require(not role, f"The target {target!r} cannot also be {role}.")
        typed = _TASK_OF_TYPE.get(types.get(target, ""))
        asked = typed if task == "auto" else task
        require(typed in (None, asked), f"A {types.get(target)} target does not suit task={task}.")
        if asked == REGRESSION and _kind(self.frame[target].dtype) == NOMINAL:
            self._types[target] = NUMERIC  # the reader then finds the numbers, or names the cell
            self._read()
        elif target in self.source.ignored and target not in types:
            del self._types[target]
            self._read()

        ignored = {n: why for n, why in self.source.ignored.items() if n in columns}
        self.set_aside = {n: why for n, why in ignored.items() if n != target and n not in types}
        self.set_aside |= self.roles
        self.set_aside |= screen(self.frame.drop(columns=[target, *self.set_aside, *types]))
        self._label_type = _kind(self.frame[target].dtype)
        self._from_text = target in self.spelling and not typed and self.options.missing != []
        self.frame, notes = self._with_target(self.frame, self.source)
        self.task, reasons = choose_task(self.frame[target], asked, self._from_text)
        self.notes = [*reasons, *self.notes, *notes]
        if self.task == CLASSIFICATION:
            self.frame[target] = as_classes(self.frame[target])
        if remarks := [f"{name!r} ({why})" for name, why in self.contents.remarks.items()]:
            self.notes.append(f"Read as labels: {listing(remarks)}. dataset.types sets a type.")

    @property
    def features(self) -> pd.Index:
        return self.frame.columns.drop([self.target, *self.set_aside], errors="ignore")

    @property
    def layout(self) -> dict[str, list[int]]:
        """For a file without names, how many columns a new one may have: a last target can go."""
        names = self.contents.frame.columns
        widths = [len(names), len(names) - 1] if names[-1] == self.target else [len(names)]
        return {"widths": widths} if self.options.header is False else {}

    def find_groups(self) -> None:
        """Group a subject's rows, and copies of a row, unless Weka's folds must be kept."""
        if self.features.empty:
            return
        target = Target.encode(self.frame[self.target], self.task)
        found = find_groups(self.frame.drop(columns=self.target), self.features, target)
        whole = self.contents.frame
        if not found or is_weka_reference(whole.iloc[:, :-1], whole.iloc[:, -1]):
            return
        self.groups, reasons = pd.Series(found.codes, name=found.subject), []
        if found.subject is not None:
            if found.subject not in self.options.types:
                self.set_aside.setdefault(found.subject, "the group")
            reasons.append(f"rows with the same {found.subject!r} have much the same target")
        if found.n_copies:
            reasons.append(f"{found.n_copies:,} rows are exact copies of others")
        self.notes.append(
            f"Each group stays in one fold, since {', and '.join(reasons)}. "
            "dataset.group=false turns this off."
        )

    def keep_features(self, besides: list[str]) -> None:
        """Drop the columns that were set aside."""
        reasons = [f"{name!r} ({why})" for name, why in self.set_aside.items()]
        require(
            len(self.features),
            f"{self.source.name} has no features besides the target {self.target!r}. "
            + (
                f"Set aside: {listing(reasons)}."
                if reasons
                else "If it should, give dataset.separator."
            ),
        )
        self.frame = self.frame[[*self.features.tolist(), self.target, *besides]]

    def sample(self, size: int) -> None:
        """Keep a stratified sample of the rows."""
        if size >= (n_rows := len(self.frame)):
            return
        y = self.frame[self.target]
        n_classes = y.nunique() if self.task == CLASSIFICATION else 0
        require(size >= n_classes, f"max_rows must be at least {n_classes}, one a class.")
        self.notes.append(f"Kept a stratified sample of {size:,} of {n_rows:,} rows.")
        rows = stratified_rows(Target.encode(y, self.task).strata(np.arange(n_rows)), size)
        self.frame = self.frame.iloc[rows]
        if self.groups is not None:
            self.groups = self.groups.iloc[rows].reset_index(drop=True)

    def append_test(self, source: Source, growing: list[str]) -> None:
        """Add a test file's rows, read with the training file's columns, types and spelling."""
        target, n_training = self.target, len(self.frame)
        kinds = {name: _kind(dtype) for name, dtype in self.frame.dtypes.items()}
        kinds[target] = self._label_type
        options = replace(self.options, types=kinds, strict=False, trained=self.spelling)
        test = read_file(source.path, options, source.name).frame
        absent = [repr(name) for name in kinds if name not in test.columns]
        require(not absent, f"The test file {source.name} lacks {listing(absent)}.")
        test, notes = self._with_target(test[list(kinds)], source)
        if self.task == CLASSIFICATION:
            test[target] = as_classes(test[target])
            notes += check_test_classes(self.frame[target], test[target], source.name)
        self.frame, n_unseen = append_rows(self.frame, test, [target, *growing])
        if n_unseen:
            notes.append(f"Read {count(n_unseen, 'value')} seen only in the test file as missing.")
        self.notes += notes
        if self.groups is not None:  # test rows are never split, so each can be a group
            own = self.groups.max() + 1 + np.arange(len(self.frame) - n_training)
            self.groups = pd.Series(np.append(self.groups, own), name=self.groups.name)

    def _with_target(self, frame: pd.DataFrame, source: Source) -> tuple[pd.DataFrame, list[str]]:
        nulls = null_labels(frame[self.target]) if self._from_text else []
        return with_target(frame, self.target, nulls, source.name)


def _kind(dtype: object) -> str:
    return NOMINAL if isinstance(dtype, pd.CategoricalDtype) else NUMERIC
