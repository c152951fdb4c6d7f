"""Filters on a numeric target, beside their peers."""

from collections.abc import Iterator
from functools import partial

from sklearn.model_selection import cross_val_score

from benchmarks.peers import SELECTION, Job, overlap
from fslab.data import WekaKFold, load
from fslab.learners import Ridge
from fslab.selection import MRMR, RankSelector

TABLE, N_KEPT = "communities-crime", 20


def jobs() -> Iterator[Job]:
    X, y = load(TABLE)

    def as_accurate(ours, theirs):
        """mrmr-selection divides F by correlation, so its columns differ from the paper's."""
        mine, other = (
            cross_val_score(Ridge(), X.iloc[:, each], y, cv=WekaKFold()).mean()
            for each in (ours, theirs)
        )
        return f"ridge's R² {mine:.3f}; peer {other:.3f}", mine > other - 0.02

    def peer(_):
        from mrmr import mrmr_regression

        return X.columns.get_indexer(mrmr_regression(X, y, N_KEPT, show_progress=False))

    name = f"mRMR, {N_KEPT} features, numeric target: {TABLE}"
    job = Job(name, 10, X, y, partial(MRMR(N_KEPT).fit, X, y), as_accurate)
    job.python["mrmr-selection"] = peer
    yield job

    ours = partial(RankSelector("relieff", k=N_KEPT).fit, X, y)
    job = Job(f"RReliefF, numeric target: {TABLE}", 10, X, y, ours, overlap(1))
    job.weka = f"{SELECTION}ReliefFAttributeEval", f"{SELECTION}Ranker -N {N_KEPT}"
    yield job
