"""From a file's column to a target: which rows have one, and whether it is classes or numbers."""

from collections import defaultdict

import numpy as np
import pandas as pd

from fslab.data.io.readers.cells import categorical
from fslab.data.io.readers.inference import NULLS
from fslab.data.io.screening import screen
from fslab.data.io.summary import count, listing
from fslab.data.schema import as_text
from fslab.data.target import CLASSIFICATION, MAX_NUMBERED_CLASSES, REGRESSION, infer_task
from fslab.errors import require

#: This many distinct labels can be classes however few the rows are.
_FEW_CLASSES = 20
_ANOTHER = "Name another with dataset.target"


def null_labels(column: pd.Series) -> list[str]:
    """The labels, such as NA and NULL, that mean no target. They cannot be one of two classes."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return []
    labels = column.dtype.categories
    nulls = labels[labels.isin([*NULLS, "\\N", "Null"])].tolist()
    return nulls if len(labels) - len(nulls) > 1 else []


def with_target(
    frame: pd.DataFrame, target: str, nulls: list[str], source: str
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have a target, and a note on the others."""
    require(len(frame), f"{source} has no rows.")
    column = frame[target]
    known = np.isfinite(column) if column.dtype.kind == "f" else column.notna()
    if nulls:
        known &= ~column.isin(nulls)
        frame[target] = column.cat.remove_categories(nulls)
    require(known.any(), f"The target {target!r} is missing in every row of {source}.")
    if known.all():
        return frame, []
    notes = [f"Dropped {count(int((~known).sum()), 'row')} of {source} without a target."]
    if nulls:
        notes.append(
            f"A target of {' or '.join(map(repr, nulls))} counts as missing. If that is a class, "
            "make the target nominal in dataset.types."
        )
    return frame[known], notes


def choose_task(column: pd.Series, asked: str | None, from_text: bool) -> tuple[str, list[str]]:
    """The task for a target without gaps, and a note on why if its values leave room for doubt."""
    name, n_values = column.name, column.nunique()
    require(column.dtype.kind != "M", f"The target {name!r} holds dates. {_ANOTHER}.")
    task, first = asked or infer_task(column), as_text(column.iloc[0])
    unit = "class" if task == CLASSIFICATION else "value"
    require(n_values > 1, f"The target {name!r} has one {unit} only: {first!r}.")
    if asked:
        return task, [f"This is {task}, as requested."] if column.dtype.kind == "f" else []
    if isinstance(column.dtype, pd.CategoricalDtype):
        require(
            n_values <= max(_FEW_CLASSES, len(column) / 2),
            f"The target {name!r} has {n_values:,} distinct values in {len(column):,} rows, so it "
            f"looks like a row id. {_ANOTHER}, or give task=classification.",
        )
        if from_text:
            _check_spelling(column)
        return task, []
    require(
        task == CLASSIFICATION or not screen(column.to_frame()),
        f"The target {name!r} looks like a row id. {_ANOTHER}, or give task=regression.",
    )
    if (column % 1).any():
        return task, ["This is regression, since the target has fractions."]
    if n_values == 2:
        return task, []
    amount, other = ("over", CLASSIFICATION) if task == REGRESSION else ("at most", REGRESSION)
    return task, [
        f"This is {task}, since the target has {amount} {MAX_NUMBERED_CLASSES} different whole "
        f"numbers ({n_values:,}). If that is wrong, give task={other}."
    ]


def as_classes(column: pd.Series) -> pd.Categorical:
    """A target without gaps as labels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    codes, values = pd.factorize(column)
    return categorical(codes, np.array([as_text(value) for value in values], object))


def check_test_classes(training: pd.Series, test: pd.Series, source: str) -> list[str]:
    """Refuse a test file that has none of training's classes; note its rows that have others."""
    new = test[~test.isin(training.unique())]
    labels = listing([repr(each) for each in new.unique()])
    require(
        len(new) < len(test),
        f"The test file {source} has none of the classes: its labels are {labels}, and training's "
        f"are {listing([repr(each) for each in training.unique()])}.",
    )
    if new.empty:
        return []
    return [f"Training has no row of the class of {count(len(new), 'test row')}: {labels}."]


def _check_spelling(column: pd.Series) -> None:
    """Refuse classes that differ only in case, unless they are letters."""
    spellings = defaultdict(list)
    for label in column.dtype.categories.tolist():
        spellings[label.casefold()].append(label)
    alike = [each for name, each in spellings.items() if len(each) > 1 and len(name) > 1]
    require(
        not alike,
        f"The target {column.name!r} has classes that differ only in case: "
        f"{listing([' or '.join(map(repr, each)) for each in alike])}. Spell them alike, or, if "
        "they are different classes, make the target nominal in dataset.types.",
    )
