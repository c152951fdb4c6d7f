"""Each job through fslab's public ``fit``, and through every peer that can do it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from benchmarks.timing import Timed, publish, seconds, timed
from benchmarks.weka import CLASSIFIERS, Weka
from fslab import learners
from fslab.data import WekaKFold, load
from fslab.data.synthetic import make_dataset
from fslab.selection import (
    CFS,
    MRMR,
    SVMRFE,
    BestFirst,
    Forward,
    RankSelector,
    SubsetSelector,
    Wrapper,
)

LEARNERS = {
    "nb": learners.NaiveBayes,
    "1-NN": learners.KNN,
    "c45": learners.C45,
    "part": learners.PART,
    "ripper": learners.RIPPER,
    "bftree": learners.BFTree,
    "rf": learners.RandomForest,
    "mlp": learners.MLP,
}
SELECTION = "weka.attributeSelection."
FITS = {"c45": 3, "part": 3, "ripper": 2}
WRAPPERS = [
    ("nb", "forward", "sonar", 20),
    ("nb", "forward", "splice", 100),
    ("1-NN", "forward", "sonar", 30),
    ("1-NN", "forward", "vehicle", 30),
    ("c45", "best-first", "ionosphere", 10),
    ("c45", "forward", "credit-g", 10),
    ("part", "forward", "ionosphere", 10),
    ("part", "forward", "flags", 20),
    ("ripper", "forward", "ionosphere", 10),
    ("bftree", "forward", "ionosphere", 10),
    ("rf", "forward", "diabetes", 10),
    ("mlp", "forward", "diabetes", 10),
]
#: Shapes of generated tables, for those who do not have the published ones.
WIDE = {"madelon": (2600, 500), "colon": (62, 2000), "leukemia": (72, 7129)}

#: Says how fslab's answer compares with a peer's, and whether that is comparable.
Check = Callable[[Any, Any], tuple[str, bool]]


@dataclass
class Job:
    name: str
    target: float
    X: pd.DataFrame
    y: pd.Series
    ours: Callable[[], Any]
    check: Check
    weka: tuple[str, ...] = ()
    weka_threaded: tuple[str, ...] = ()
    python: dict[str, Callable[[Any], Any]] = field(default_factory=dict)  # given our answer
    answer: Callable[[Any], Any] = lambda fitted: fitted.selected_.tolist()


def overlap(least: float) -> Check:
    def check(ours, theirs):
        shared, size = len(set(ours) & set(theirs)), max(len(ours), len(theirs))
        text = f"same {size} features" if shared == size else f"{shared} of {size} features shared"
        return text, shared >= least * size

    return check


def same_predictions(ours, theirs):
    same = np.mean(ours == np.array(theirs))
    return f"{same:.1%} same predictions", same > 0.95


def fits() -> Iterator[Job]:
    check = same_predictions
    X, y = load("adult")
    for name, target in FITS.items():
        job = Job(f"fit {name}: adult", target, X, y, partial(LEARNERS[name]().fit, X, y), check)
        job.weka = (CLASSIFIERS[name],)
        job.answer = lambda fitted: y.cat.categories.get_indexer(fitted.predict(X))
        yield job
    yield nearest_neighbour()


def nearest_neighbour() -> Job:
    made = make_dataset("linear", 70_000, 5, 3, 22, n_classes=3)
    X, y, new = made.X[:50_000], made.y[:50_000], made.X[50_000:]
    plain = make_pipeline(MinMaxScaler(clip=True), KNeighborsClassifier(1, n_jobs=-1))
    name = "fit 1-NN and predict 20,000 rows: 50,000 × 30 numeric"
    job = Job(name, 2, X, y, lambda: learners.KNN().fit(X, y).predict(new), same_predictions)
    job.python["scikit-learn"] = lambda _: plain.fit(X, y).predict(new)
    job.answer = np.asarray
    return job


def wrapper(learner: str, search: str, table: str, target: float) -> Job:
    X, y = load(table)

    def check(ours, theirs):
        if sorted(ours) == sorted(theirs):
            return f"same {len(ours)} features", True
        folds = [fold for seed in (2, 3, 4) for fold in WekaKFold(10, seed).split(X, y)]
        mine, other = (
            100 * cross_val_score(LEARNERS[learner](), X.iloc[:, each], y, cv=folds).mean()
            for each in (ours, theirs)
        )
        text = f"{len(ours)} features, {mine:.1f}%; peer {len(theirs)}, {other:.1f}%"
        return text, mine > other - 2

    searches = {"forward": (Forward(), "GreedyStepwise"), "best-first": (BestFirst(), "BestFirst")}
    selector = SubsetSelector(Wrapper(LEARNERS[learner]()), searches[search][0])
    name = f"wrapper {learner}{' (out of bag)' * (learner == 'rf')}, {search}: {table}"
    job = Job(name, target, X, y, partial(selector.fit, X, y), check)
    job.weka = (
        f"{SELECTION}WrapperSubsetEval -B {CLASSIFIERS[learner]}",
        SELECTION + searches[search][1],
    )
    if search == "forward" and learner != "bftree":  # 3.9 has no BFTree
        job.weka_threaded = job.weka[0], f"{job.weka[1]} -num-slots 2"
    if table == "sonar":
        job.python = _sequential_peers(
            X, y, GaussianNB() if learner == "nb" else KNeighborsClassifier(1)
        )
    return job


def _sequential_peers(X, y, estimator) -> dict[str, Callable[[Any], Any]]:
    """They are told when to stop, and run two repeats, which is the least that fslab runs."""
    from mlxtend.feature_selection import SequentialFeatureSelector as SFS

    X, y = X.to_numpy(), y.cat.codes.to_numpy()
    shared = {"cv": RepeatedStratifiedKFold(n_repeats=2, random_state=1), "n_jobs": -1}
    return {
        "mlxtend": lambda ours: list(SFS(estimator, len(ours), **shared).fit(X, y).k_feature_idx_),
        "scikit-learn": lambda ours: list(
            SequentialFeatureSelector(estimator, n_features_to_select=len(ours), **shared)
            .fit(X, y)
            .get_support(indices=True)
        ),
    }


def wide_table(name: str, folder: Path) -> tuple[str, pd.DataFrame, pd.Series]:
    if file := next(folder.glob(f"{name}.arff*"), None):
        return name, *load(file)
    n_rows, n_columns = WIDE[name]
    made = make_dataset("linear", n_rows, 20, 0, n_columns - 20)
    return f"generated, shaped like {name}", made.X, made.y


def filters(folder: Path) -> Iterator[Job]:
    import fast_select

    tables = {name: wide_table(name, folder) for name in WIDE}
    made = make_dataset("madelon", 6400, 5, 15, 16)
    for label, X, y in (tables["madelon"], ("6,400 × 36 numeric", made.X, made.y)):
        ours = partial(RankSelector("relieff", k=20).fit, X, y)
        job = Job(f"ReliefF: {label}", 2, X, y, ours, overlap(0.9))
        peer = fast_select.ReliefF(20, n_neighbors=10, backend="cpu")
        fit = partial(peer.fit, X.to_numpy(), y.cat.codes.to_numpy())
        job.python["fast-select"] = lambda _, fit=fit: list(fit().top_features_)
        yield job

    label, X, y = tables["madelon"]
    codes = X.apply(lambda column: pd.qcut(column, 5, labels=False, duplicates="drop"))
    ours = partial(MRMR(k=20).fit, codes.astype("category"), y)
    job = Job(f"mRMR, 20 features: {label} in 5 bins", 5, X, y, ours, overlap(0.9))
    fit = partial(fast_select.mRMR(20, backend="cpu").fit, codes.to_numpy(), y.cat.codes.to_numpy())
    job.python["fast-select"] = lambda _, fit=fit: list(fit().top_features_)
    yield job

    for name, target in (("madelon", 3), ("colon", 20), ("leukemia", 50)):
        label, X, y = tables[name]
        ours = partial(SubsetSelector(CFS(), BestFirst()).fit, X, y)
        job = Job(f"CFS, best-first: {label}", target, X, y, ours, overlap(0.9))
        job.weka = f"{SELECTION}CfsSubsetEval", f"{SELECTION}BestFirst"
        job.weka_threaded = f"{job.weka[0]} -P 2 -E 2", job.weka[1]
        yield job

    X, y = load("splice")
    X = pd.get_dummies(X).iloc[:, :180].astype("category")
    job = Job(
        "CFS, best-first: splice as 180 binary columns",
        3,
        X,
        y,
        partial(SubsetSelector(CFS(), BestFirst()).fit, X, y),
        overlap(0.9),
    )
    job.weka = f"{SELECTION}CfsSubsetEval", f"{SELECTION}BestFirst"
    yield job

    for label, X, y in (("adult", *load("adult")), tables["leukemia"]):
        job = Job(
            f"information gain: {label}",
            2,
            X,
            y,
            partial(RankSelector(k=10).fit, X, y),
            overlap(0.9),
        )
        job.weka = f"{SELECTION}InfoGainAttributeEval", f"{SELECTION}Ranker -N 10"
        yield job


def linear_models(folder: Path) -> Iterator[Job]:
    X, y = load("sonar")
    X, cv = (X - X.mean()) / X.std(), list(WekaKFold(5).split(X, y))
    ours = SubsetSelector(
        Wrapper(LogisticRegression(), cv=cv, scoring="neg_log_loss"), Forward(), k=8
    )
    theirs = SequentialFeatureSelector(
        LogisticRegression(), n_features_to_select=8, scoring="neg_log_loss", cv=cv, n_jobs=-1
    )
    job = Job(
        "wrapper logistic, forward to 8 by log loss: sonar",
        30,
        X,
        y,
        partial(ours.fit, X, y),
        overlap(0.7),
    )
    fit = partial(theirs.fit, X.to_numpy(), y.cat.codes.to_numpy())
    job.python["scikit-learn"] = lambda _, fit=fit: list(fit().get_support(indices=True))
    yield job

    label, X, y = wide_table("colon", folder)
    job = Job(
        f"SVM-RFE, 50 features: {label}", 1, X, y, partial(SVMRFE(k=50).fit, X, y), overlap(0.3)
    )
    theirs = RFE(SVC(kernel="linear"), n_features_to_select=50, step=0.1)
    fit = partial(theirs.fit, ((X - X.mean()) / X.std()).to_numpy(), y.cat.codes.to_numpy())
    job.python["scikit-learn"] = lambda _, fit=fit: list(fit().get_support(indices=True))
    yield job


def jobs(folder: Path) -> Iterator[Job]:
    yield from fits()
    yield from (wrapper(*each) for each in WRAPPERS)
    yield from linear_models(folder)
    yield from filters(folder)


def race(job: Job, weka: Weka, threaded: Weka | None) -> bool:
    """Time the job everywhere, publish its row, and say whether the answers are comparable."""
    took, fitted = timed(job.ours)
    ours = job.answer(fitted)
    peers: dict[str, Timed] = {"Weka": weka.time(job.X, job.y, *job.weka)} if job.weka else {}
    for name, peer in job.python.items():
        peers[name] = timed(partial(peer, ours), warm_up=not job.weka)
    fastest = min(peers, key=lambda name: peers[name].seconds)
    early = ""
    if job.name.startswith("wrapper") and len(ours) < len(peers[fastest].answer):
        early = f" (alone it stops at {len(ours)})"
        fitted.set_params(min_features=len(peers[fastest].answer))  # so that it does no less work
        took, fitted = timed(job.ours)
        ours = job.answer(fitted)
    ratio = peers[fastest].seconds / took
    others = [f"{name} {seconds(each.seconds)}" for name, each in peers.items() if name != fastest]
    if threaded and job.weka_threaded:
        two = threaded.time(job.X, job.y, *job.weka_threaded).seconds
        others.append(f"Weka 3.9 on two threads {seconds(two)} ({two / took:.0f}x)")
    text, comparable = job.check(ours, peers[fastest].answer)
    publish(
        "peers",
        [
            job.name,
            seconds(took),
            f"{fastest} {seconds(peers[fastest].seconds)}",
            f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x",
            f"{round(job.target, 2):g}x" + " **missed**" * (ratio < job.target),
            text + early + " **not comparable**" * (not comparable),
            "; ".join(others),
        ],
    )
    return comparable
