"""The knowledge base, and its files. docs/recommender.md describes the format."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fslab.errors import InputError, explain, require
from fslab.meta import features
from fslab.meta.plan import Plan

#: Raised whenever a column, or the definition of a meta-feature, changes.
FORMAT = 2
SHIPPED = Path(__file__).with_name("knowledge")
#: The user's own copy, which is read instead of the shipped one if it exists.
OWN = Path("knowledge")

MEASURES = ["accuracy", "cost", "roc_auc", "kept", "seconds"]
#: The meta-features of format 1. The others, and ``roc_auc``, are blank in what it stored.
_ALWAYS_KNOWN = (
    *(*features.PAPER, *features.STATISTICS, "majority"),
    *(cfs + name for cfs in ("", "cfs_") for name in ("nb", "knn", "c45", "logistic", "rf")),
)
_SINCE_FORMAT_2 = {*features.NAMES, "roc_auc"} - {*_ALWAYS_KNOWN}
_KEY = ["table", "plan", "seed"]
_MANIFEST, _TABLES, _RESULTS = "manifest.json", "tables.csv", "results.csv"
#: How each file begins.
MARKS = {
    _TABLES: r"\A\W*table,name,family,",
    _RESULTS: r"\A\W*table,plan,seed,",
    _MANIFEST: '"fslab_knowledge"',
}


@dataclass(frozen=True)
class KnowledgeBase:
    """Nested results of plans on tables. Not every table need have every plan.

    Attributes
    ----------
    tables : DataFrame
        ``name``, ``family`` and the meta-features, indexed by a digest of the table.
    results : DataFrame
        ``table``, ``plan`` (a `Plan`) and ``seed``; then ``accuracy``, ``cost`` by inverse
        frequency, ``roc_auc``, the share of the features ``kept``, and the ``seconds``
        of one fold.
    """

    tables: pd.DataFrame
    results: pd.DataFrame

    @classmethod
    def of(cls, tables: pd.DataFrame, results: pd.DataFrame) -> KnowledgeBase:
        """Put rows in their fixed order. Of two results for one thing, the later stays."""
        results = results.drop_duplicates(_KEY, keep="last")[[*_KEY, *MEASURES]]
        return cls(
            tables[~tables.index.duplicated()].rename_axis("table").sort_index(),
            results.sort_values(_KEY, ignore_index=True),
        )

    @classmethod
    def of_rows(
        cls, tables: Mapping[str, Mapping[str, Any]], results: Sequence[Mapping[str, Any]]
    ) -> KnowledgeBase:
        rows = pd.DataFrame(results).round(dict.fromkeys(MEASURES[:-1], 4))
        return cls.of(pd.DataFrame.from_dict(dict(tables), orient="index"), rows)

    @cached_property
    def plans(self) -> list[Plan]:
        return sorted(set(self.results["plan"]))

    def number(self, plan: Plan, otherwise: Plan | None = None) -> int:
        """The position of a plan, or of another if the base lacks it."""
        return self.plans.index(plan if plan in self.plans or not otherwise else otherwise)

    def on(self, tables: pd.Index) -> KnowledgeBase:
        """What is known of some tables."""
        results = self.results[self.results["table"].isin(tables)]
        return KnowledgeBase(self.tables.loc[tables], results)

    def __or__(self, newer: KnowledgeBase) -> KnowledgeBase:
        """Both together. A plan's own run is not replaced by a baseline, which has no time."""
        results = pd.concat([self.results, newer.results])
        timed_last = results.sort_values("seconds", key=pd.notna, kind="stable")
        return self.of(pd.concat([newer.tables, self.tables]), timed_last)

    def scores(self, metric: str) -> pd.DataFrame:
        """The `matrix` of accuracy, balanced accuracy or AUC."""
        if metric in MEASURES:
            return self.matrix(metric)
        return 1 - self.matrix("cost").div(self.tables["classes"], axis=0)

    def matrix(self, measure: str, how: str = "mean") -> pd.DataFrame:
        """A row for each table and a column for each plan's number, with all seeds in one."""
        values = self._numbered.groupby(["table", "plan"])[measure].agg(how).unstack()
        return values.reindex(index=self.tables.index, columns=range(len(self.plans)))

    @cached_property
    def _numbered(self) -> pd.DataFrame:
        numbers = {plan: number for number, plan in enumerate(self.plans)}
        return self.results.assign(plan=[numbers[plan] for plan in self.results["plan"]])

    def files(self) -> dict[str, bytes | pd.DataFrame]:
        """The content of the three files that `read` takes."""
        manifest = {"fslab_knowledge": FORMAT, "plans": [each._asdict() for each in self.plans]}
        return {
            _TABLES: self.tables.reset_index(),
            _RESULTS: self._numbered,
            _MANIFEST: (json.dumps(manifest, indent=1) + "\n").encode(),
        }

    @classmethod
    def read(cls, folder: Path | None = None) -> KnowledgeBase:
        """Read a folder: by default the user's own copy, or else the shipped one."""
        folder = folder or (OWN if _is_knowledge(OWN) else SHIPPED)
        require(_is_knowledge(folder), f"There is no knowledge base in {folder}.")
        try:
            return cls._parse(folder)
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError) as error:
            message = f"The knowledge base in {folder} is damaged. {explain(error)}"
            raise InputError(message) from error

    @classmethod
    def _parse(cls, folder: Path) -> KnowledgeBase:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        require(
            (found := manifest["fslab_knowledge"]) in range(1, FORMAT + 1),
            f"The knowledge base in {folder} has format {found}, and this fslab reads formats up "
            f"to {FORMAT}. Upgrade fslab, or move the folder away and add your runs again.",
        )
        plans = {
            number: Plan(**each | {"settings": tuple(each["settings"])})
            for number, each in enumerate(manifest["plans"])
        }
        described = dict.fromkeys(["table", "name", "family"], str)
        tables = _read_csv(folder / _TABLES, described | dict.fromkeys(features.NAMES, float))
        keys = {"table": str, "plan": int, "seed": int}
        results = _read_csv(folder / _RESULTS, keys | dict.fromkeys(MEASURES, float))
        if set(results["table"]) != set(tables["table"]) or tables.empty:
            raise ValueError(f"{_TABLES} and {_RESULTS} are not about the same tables.")
        if tables[list(_ALWAYS_KNOWN)].isna().any(axis=None) or results["accuracy"].isna().any():
            raise ValueError("A meta-feature or an accuracy is blank.")
        results["plan"] = pd.Series([plans[number] for number in results["plan"]], dtype=object)
        return cls.of(tables.set_index("table"), results)


def _is_knowledge(folder: Path) -> bool:
    manifest = folder / _MANIFEST
    return manifest.is_file() and b"fslab_knowledge" in manifest.read_bytes()


def _read_csv(path: Path, types: dict[str, type]) -> pd.DataFrame:
    blanks = {name: [""] for name, kind in types.items() if kind is float}
    found = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=blanks)
    return found.assign(**dict.fromkeys(_SINCE_FORMAT_2 - {*found}, np.nan))[list(types)]
