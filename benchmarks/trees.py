"""Forests, boosting, Boruta and permutation importance beside their peers, on many tables.

``python -m benchmarks.trees [REGEX]`` prints a line for each table, and puts each job's geometric
mean in docs/benchmarks.md. fslab's times are of its public ``fit`` on the frame. The peers get the
table already encoded: LightGBM with categories, and the others as numbers without gaps.
"""

import argparse
import re
import resource
import warnings
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from time import perf_counter

import lightgbm
import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import clone
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer

from benchmarks.timing import publish, seconds, timed
from fslab import learners
from fslab.data import Table, WekaKFold, load, make_dataset
from fslab.kernels.threads import parallel_map
from fslab.selection import Boruta, PermutationSelector

#: Small, tall and wide, for both tasks. Those that are not built in are skipped without a folder.
TABLES = [
    *("wdbc", "credit-a", "yeast", "soybean", "qsar-fish-toxicity", "residential-building"),
    *("bank-marketing", "online-shoppers", "card-fraud", "seoul-bike", "pol"),
    *("arcene", "breast-gravier", "srbct-khan", "permeability", "madelon"),
]
#: BorutaPy takes minutes on a tall table, so it has only the quicker ones.
FOR_BORUTA = [
    *("wdbc", "credit-a", "sonar", "vehicle", "qsar-fish-toxicity", "chem-yield"),
    *("spambase", "telco-churn", "colon", "pd-speech"),
]
#: The kind, rows, and relevant, redundant and noise columns of tables whose answer is known.
GENERATED = [
    ("linear", 200, 6, 2, 60),
    ("linear", 80, 4, 0, 500),
    ("linear", 60, 0, 0, 500),
    ("madelon", 600, 4, 4, 60),
    ("friedman", 400, 5, 0, 30),
    ("parity", 300, 2, 0, 15),
]
N_SUBSETS = 8


class Data:
    """A table, in the forms that each tool takes."""

    def __init__(self, name: str, X: pd.DataFrame, y: pd.Series) -> None:
        self.name, self.numeric = name, y.dtype.kind == "f"
        self.X = X.set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)
        self.y = y.to_numpy() if self.numeric else pd.factorize(y)[0]
        self.table = Table.encode(self.X, y)
        self.plain = np.ascontiguousarray(np.nan_to_num(self.table.values.T))

    def kind(self, module, classifier: str):
        """The module's classifier of that name, or its regressor."""
        regressor = classifier.removesuffix("Classifier") + "Regressor"
        return getattr(module, regressor if self.numeric else classifier)

    def score(self, model, X) -> float:
        """In points of R², of AUC for two classes, and otherwise of accuracy; by four folds."""
        name = "r2" if self.numeric else "roc_auc" if self.y.max() == 1 else "accuracy"
        task = "regression" if self.numeric else "classification"
        scores = [
            get_scorer(name)(clone(model).fit(X.iloc[a], self.y[a]), X.iloc[b], self.y[b])
            for a, b in WekaKFold(4, task=task).split(X, self.y)
        ]
        return 100 * np.mean(scores)


@cache
def read(name: str, folder: Path) -> Data | None:
    if files := sorted(folder.glob(f"real/{name}.csv.gz")):
        X = pd.read_csv(files[0])
        kinds = pd.read_csv(files[0].with_name("index.tsv"), sep="\t", index_col="name")["kind"]
        y = X.pop(X.columns[-1]).astype(float if kinds[name] == "regression" else "category")
        return Data(name, X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")), y)
    try:
        return Data(name, *load(next(folder.glob(f"published/{name}.arff*"), name)))
    except ValueError:
        return None


def ratio(ours, theirs) -> float:
    return timed(theirs, warm_up=False, budget=1).seconds / timed(ours, budget=1).seconds


def forest(data: Data) -> dict[str, float]:
    from sklearnex import ensemble as intelex

    ours = data.kind(learners, "RandomForest")()
    fit = partial(ours.fit, data.X, data.y)
    peers = {
        name: data.kind(module, "RandomForestClassifier")(n_jobs=-1, random_state=1)
        for name, module in (("scikit-learn", ensemble), ("scikit-learn-intelex", intelex))
    }
    found = {name: ratio(fit, partial(p.fit, data.plain, data.y)) for name, p in peers.items()}
    one_hot = pd.get_dummies(data.X, dtype=float)
    return found | {"lead": data.score(ours, data.X) - data.score(peers["scikit-learn"], one_hot)}


def boosters(data: Data):
    """fslab's and LightGBM's, with the latter's default trees, leaves, bins and limits."""
    same = {"min_samples_leaf": 20, "max_features": None, "l2_regularization": 0}
    ours = data.kind(learners, "GradientBoosting")(100, 0.1, 31, **same)
    return ours, data.kind(lightgbm, "LGBMClassifier")(verbose=-1, n_jobs=-1)


def boosting(data: Data) -> dict[str, float]:
    ours, theirs = boosters(data)
    X = data.X if data.table.n_levels.any() else data.table.values.T
    speed = ratio(partial(ours.fit, data.X, data.y), partial(theirs.fit, X, data.y))
    lead = data.score(type(ours)(), data.X) - data.score(theirs, data.X)
    return {"LightGBM": speed, "lead": lead}


def refitting(data: Data) -> dict[str, float]:
    """Fits on halves of the columns, as a selector makes them: fslab's share bins and cores."""
    (ours, theirs), rng, table = boosters(data), np.random.default_rng(0), data.table
    subsets = [np.sort(rng.permutation(table.columns)[::2]) for _ in range(N_SUBSETS)]
    X = data.X if table.n_levels.any() else pd.DataFrame(table.values.T)

    def our_fits():
        fresh = Table.encode(data.X, data.y, task=ours.task)
        return parallel_map(ours.refitter(fresh, fresh.rows), subsets)

    return {
        "LightGBM": ratio(our_fits, lambda: [theirs.fit(X.iloc[:, s], data.y) for s in subsets])
    }


def permutation(data: Data) -> dict[str, float]:
    """Each side fits its forest on three quarters of the rows, and shuffles the rest five times."""
    if data.plain.shape[1] > 600:  # scikit-learn would take minutes, and flatter the mean
        return {}
    train, test = next(WekaKFold(4).split(data.X, data.table.y))
    scoring, X = "r2" if data.numeric else "accuracy", data.plain
    ours = PermutationSelector(scoring=scoring, cv=[(train, test)], task=data.table.target.task)

    def theirs(model, n_jobs=-1):
        model.fit(X[train], data.y[train]).set_params(n_jobs=1)
        return permutation_importance(model, X[test], data.y[test], n_jobs=n_jobs, random_state=1)

    plain = data.kind(ensemble, "RandomForestClassifier")(random_state=1)
    theirs(clone(plain).set_params(n_estimators=1))  # so that joblib's workers are running
    speed = ratio(partial(ours.fit, X, data.y), lambda: theirs(plain.set_params(n_jobs=-1)))
    same_model = theirs(data.kind(learners, "RandomForest")(), 1)
    error = np.hypot(ours.standard_errors_, same_model.importances_std / np.sqrt(5))
    apart = np.abs(ours.scores_ - same_model.importances_mean) > 2 * error + 1e-12
    return {"scikit-learn": speed, "apart": 100 * apart.mean()}


def both_borutas(data: Data) -> tuple[float, list[np.ndarray]]:
    """The speed-up, and what each confirms. BorutaPy has the settings that its README gives."""
    from boruta import BorutaPy

    trees = data.kind(ensemble, "RandomForestClassifier")(max_depth=5, n_jobs=-1)
    theirs = BorutaPy(trees, n_estimators="auto", random_state=1)
    ours = Boruta(task=data.table.target.task)
    speed = ratio(partial(ours.fit, data.X, data.y), partial(theirs.fit, data.plain, data.y))
    return speed, [ours.get_support(), theirs.support_]


def boruta_on_generated() -> str:
    counts, n_true = np.zeros((2, 2), int), 0
    for arguments in GENERATED:
        made = make_dataset(*arguments, seed=7)
        true = made.X.columns.isin([*made.relevant, *made.redundant])
        kept = np.array(both_borutas(Data("", made.X, made.y))[1])
        counts += (found := np.c_[(kept & true).sum(axis=1), (kept & ~true).sum(axis=1)])
        n_true += true.sum()
        print(f"  {arguments}: true and false {found.tolist()}", flush=True)
    (true, false), (their_true, their_false) = counts
    return (
        f"of {n_true} true columns in {len(GENERATED)} generated tables, {true} and {false} false "
        f"ones; BorutaPy {their_true} and {their_false}"
    )


#: Each job's tables, what measures one, its peers' targets, and what it says of the quality.
JOBS = {
    "forest, 100 trees": (
        TABLES,
        forest,
        {"scikit-learn": 6, "scikit-learn-intelex": 1.5},
        lambda found: f"{found['lead'].mean():+.2f} points on scikit-learn",
    ),
    "boosting, same trees, leaves and bins": (
        TABLES,
        boosting,
        {"LightGBM": 2},
        lambda found: f"each at its defaults: {found['lead'].mean():+.2f} points on LightGBM",
    ),
    f"boosting, refits on {N_SUBSETS} subsets": (TABLES, refitting, {"LightGBM": 3}, lambda _: ""),
    "permutation importance of a forest": (
        TABLES,
        permutation,
        {"scikit-learn": 10},
        lambda found: f"{found['apart'].mean():.1f}% of values over two standard errors apart",
    ),
    "Boruta": (
        FOR_BORUTA,
        lambda data: {"BorutaPy": both_borutas(data)[0]},
        {"BorutaPy": 20},
        lambda _: boruta_on_generated(),
    ),
}


def race(name: str, folder: Path) -> None:
    names, measure, targets, quality = JOBS[name]
    rows = {}
    for data in filter(None, (read(each, folder) for each in names)):
        if row := measure(data):
            rows[data.name] = row
            print(f"  {data.name}: {pd.Series(row).round(2).to_dict()}", flush=True)
    found = pd.DataFrame(rows).T
    for at, (peer, target) in enumerate(targets.items()):
        mean, spread = np.exp(np.log(found[peer]).mean()), found[peer].agg(["min", "max"])
        speed = f"{mean:.1f}x ({spread['min']:.1f} to {spread['max']:.1f})"
        goal = f"{target}x" + " **missed**" * bool(mean < target)
        publish(
            "trees", [f"{name}: {peer}", str(len(found)), speed, goal, "" if at else quality(found)]
        )


def million_rows() -> Iterator[list[str]]:
    made = make_dataset("madelon", 1_000_000, 5, 3, 42, label_noise=0.1)
    for learner, limit in ((learners.GradientBoosting(), 60), (learners.RandomForest(), 300)):
        clone(learner).fit(made.X[:30_000], made.y[:30_000])
        began = perf_counter()
        learner.fit(made.X, made.y)
        taken, peak = perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"  {getattr(learner, 'n_estimators_', 100)} trees; peak {peak / 2**20:.1f} GB")
        goal = f"{limit} s" + " **missed**" * (taken > limit)
        yield [f"`{type(learner).__name__}().fit`: 1,000,000 × 50", seconds(taken), goal]


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.trees", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for job names")
    parser.add_argument(
        "--tables", type=Path, default=Path("../shared/datasets"), help="has real/ and published/"
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for job in filter(re.compile(args.only).search, JOBS):
        race(job, args.tables)
    for row in million_rows() if re.search(args.only, "a million rows") else ():
        publish("limits", row)
