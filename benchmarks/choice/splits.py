"""The tables' training and test rows, and the LightGBM that judges every selection."""

from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

#: The peers cannot take groups, and would need hours on the two largest tables.
LEFT_OUT = {"parkinsons-updrs", "isolet", "dexter"}
MAX_ROWS = 15_000
N_FOLDS = 3
#: A table with fewer rows is tested on all three folds, and a larger one on the first.
SMALL = 300


class Split(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series

    @property
    def numeric(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def scoring(self) -> str:
        return "r2" if self.numeric else "roc_auc" if self.y.max() == 1 else "roc_auc_ovr"

    def lightgbm(self, n_jobs: int = 1) -> lightgbm.LGBMModel:
        """LightGBM's defaults, but with leaves that a small table can fill, and gain importance."""
        kind = lightgbm.LGBMRegressor if self.numeric else lightgbm.LGBMClassifier
        leaf = int(np.clip(len(self.y) // 15, 3, 20))
        return kind(min_child_samples=leaf, importance_type="gain", n_jobs=n_jobs, verbose=-1)

    def codes(self) -> pd.DataFrame:
        """The training columns as numbers without gaps, for peers that take nothing else."""
        X = self.X.copy()
        for name in X.select_dtypes("category"):
            X[name] = X[name].cat.codes
        return X.astype(float).fillna(X.median()).fillna(0)

    def score(self, model, columns: list[str]) -> float:
        """A fitted model's AUC or R² on the test rows."""
        X = self.X_test[columns]
        if self.numeric:
            return r2_score(self.y_test, model.predict(X))
        votes = model.predict_proba(X)
        votes = votes[:, 1] if votes.shape[1] == 2 else votes
        return roc_auc_score(self.y_test, votes, multi_class="ovr")

    def judge(self, columns: list[str]) -> float:
        """LightGBM's score with these columns, whatever their order."""
        if not columns:
            return 0.0 if self.numeric else 0.5
        columns = list(self.X.columns[self.X.columns.isin(columns)])
        return self.score(self.lightgbm().fit(self.X[columns], self.y), columns)


def index(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "index.tsv", sep="\t", index_col="name").drop(list(LEFT_OUT))


def folds(folder: Path) -> list[tuple[str, int]]:
    """Each table's name with each fold that it is tested on."""
    rows = index(folder)["rows"]
    return [(name, k) for k in range(N_FOLDS) for name in rows.index if not k or rows[name] < SMALL]


def split(folder: Path, name: str, fold: int, seed: int = 0) -> Split:
    X = pd.read_csv(folder / f"{name}.csv.gz")
    X = X.sample(min(len(X), MAX_ROWS), random_state=seed).reset_index(drop=True)
    y = X.pop(X.columns[-1])
    numeric = index(folder).loc[name, "kind"] == "regression"
    y = y.astype(float) if numeric else pd.Series(pd.factorize(y, sort=True)[0])
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    X = X.set_axis([f"x{j}" for j in range(X.shape[1])], axis=1).copy()
    train, test = list((KFold if numeric else StratifiedKFold)(N_FOLDS).split(X, y))[fold]
    return Split(X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test])
