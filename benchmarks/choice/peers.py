"""Each peer, set up to give its best columns at fixed sizes, and its own choice if it has one."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE, RFECV
from sklearn.linear_model import LassoCV, lasso_path
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import scale

from benchmarks.choice.splits import Split

SIZES = (5, 10, 20)
#: A selection at each size, and under "own" at the size that the method chooses.
Chosen = dict[int | str, list[str]]


def _prefixes(split: Split, ranking: list[str]) -> Chosen:
    return {k: list(ranking[:k]) for k in SIZES if k < split.X.shape[1]}


def _five_folds(split: Split) -> KFold:
    return (KFold if split.numeric else StratifiedKFold)(5, shuffle=True, random_state=0)


def everything(split: Split) -> Chosen:
    return {"own": list(split.X)}


def rfe(split: Split) -> Chosen:
    """A fifth of the columns goes in each step, and one at a time from 30 on."""
    X = split.codes()
    while X.shape[1] > 30:
        n_left = max(30, int(0.8 * X.shape[1]))
        step = RFE(split.lightgbm(), n_features_to_select=n_left, step=X.shape[1] - n_left)
        X = X.loc[:, step.fit(X, split.y).support_]
    ranks = RFE(split.lightgbm(), n_features_to_select=min(SIZES)).fit(X, split.y).ranking_
    return _prefixes(split, X.columns[np.argsort(ranks, kind="stable")])


def rfecv(split: Split, n_jobs: int = 1) -> Chosen:
    """25 steps and five folds."""
    X = split.codes()
    step = -(-X.shape[1] // 25)
    search = RFECV(
        split.lightgbm(), step=step, cv=_five_folds(split), scoring=split.scoring, n_jobs=n_jobs
    )
    return {"own": list(X.columns[search.fit(X, split.y).support_])}


def probatus(split: Split) -> Chosen:
    """ShapRFECV with its default step of a fifth, stopped at each size in turn."""
    from probatus.feature_elimination import ShapRFECV

    if not split.numeric and split.y.max() > 1:  # with over two classes it raises a ValueError
        return {}

    chosen, left = {}, list(split.X)
    for k in sorted((k for k in SIZES if k < len(left)), reverse=True):
        search = ShapRFECV(
            split.lightgbm(),
            step=0.2,
            min_features_to_select=k,
            cv=_five_folds(split),
            scoring=split.scoring,
            n_jobs=1,
            random_state=0,
        )
        report = search.fit_compute(
            split.X[left], split.y, feature_perturbation="tree_path_dependent"
        )
        chosen[k] = left = list(report["features_set"].iloc[-1])
    return chosen


def catboost(split: Split) -> Chosen:
    """``select_features`` in eight steps, with a booster about LightGBM's size.

    It goes by SHAP values; but on a wide table, where those take hours, by the change in the loss.
    """
    import catboost

    kind = catboost.CatBoostRegressor if split.numeric else catboost.CatBoostClassifier
    X = split.codes()
    nominal = list(split.X.select_dtypes("category"))
    X = X.astype(dict.fromkeys(nominal, int))
    wide = X.shape[1] > 500
    model = kind(
        iterations=100,
        learning_rate=0.1,
        depth=4 if wide else 6,
        border_count=16 if wide else 128,
        thread_count=1,
        allow_writing_files=False,
    )
    found = model.select_features(
        catboost.Pool(X, split.y, cat_features=nominal),
        features_for_select=list(X),
        num_features_to_select=min(SIZES),
        steps=min(8, X.shape[1] - min(SIZES)),
        algorithm="RecursiveByLossFunctionChange" if wide else "RecursiveByShapValues",
        train_final_model=False,
        logging_level="Silent",
    )
    ranking = [*found["selected_features_names"], *found["eliminated_features_names"][::-1]]
    return _prefixes(split, ranking)


def boruta(split: Split) -> Chosen:
    """Around the forest of depth 5 that BorutaPy's manual advises. Confirmed columns are kept."""
    from boruta import BorutaPy
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    X = split.codes()
    if split.numeric:
        forest = RandomForestRegressor(max_depth=5, max_features="sqrt")
    else:
        forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
    found = BorutaPy(forest, n_estimators="auto", max_iter=50, random_state=0)
    found.fit(X.to_numpy(), split.y.to_numpy())
    importance = np.nan_to_num(np.nanmean(found.importance_history_[1:], axis=0))
    ranking = X.columns[np.lexsort((-importance, found.ranking_))]
    return {**_prefixes(split, ranking), "own": list(X.columns[found.support_])}


def mrmr(split: Split) -> Chosen:
    from mrmr import mrmr_classif, mrmr_regression

    rank = mrmr_regression if split.numeric else mrmr_classif
    X = split.codes()
    return _prefixes(split, rank(X, split.y, K=max(SIZES), n_jobs=1, show_progress=False))


def lasso(split: Split) -> Chosen:
    """The lasso on standardised, one-hot columns; classes are regressed on their indicators.

    A size takes the largest coefficients where the path first has that many columns.
    """
    X = pd.get_dummies(split.X, prefix_sep="=", dtype=float)
    source = np.array([name.split("=")[0] for name in X])
    X = scale(X.fillna(X.median()).fillna(0))
    targets = [split.y] if split.numeric else [split.y == c for c in range(split.y.max() + 1)]
    targets = scale(np.array(targets[-1:] if len(targets) == 2 else targets, float), axis=1)
    top = np.abs(targets @ X).max() / len(X)
    alphas = top * np.geomspace(1, 1e-3, 100)
    path = sum(np.abs(lasso_path(X, y, alphas=alphas, max_iter=300)[1]) for y in targets)
    path = pd.DataFrame(path).groupby(source).sum()
    chosen: Chosen = {}
    for k in (k for k in SIZES if k < len(path)):
        enough = np.flatnonzero((path > 0).sum() >= k)
        chosen[k] = list(path[enough[0] if len(enough) else 99].nlargest(k).index)
    fits = [LassoCV(alphas=30, cv=5, max_iter=300).fit(X, y).coef_ != 0 for y in targets]
    return {**chosen, "own": list(np.unique(source[np.any(fits, axis=0)]))}


class Peer(NamedTuple):
    choose: object
    package: str  #: whose version is recorded


PEERS = {
    "all columns": Peer(everything, "lightgbm"),
    "RFE": Peer(rfe, "scikit-learn"),
    "lasso": Peer(lasso, "scikit-learn"),
    "mRMR": Peer(mrmr, "mrmr-selection"),
    "RFECV": Peer(rfecv, "scikit-learn"),
    "BorutaPy": Peer(boruta, "Boruta"),
    "probatus": Peer(probatus, "probatus"),
    "CatBoost": Peer(catboost, "catboost"),
}
