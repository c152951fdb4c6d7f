"""``python -m benchmarks.choice.truth``: how often the answer is right, on generated tables."""

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score

import fslab

N_TABLES, N_FRESH = 40, 20_000
WEIGHTS = np.array([1.5, 1.0, 0.6, 0.3, 0.2])


def generated(seed: int, n_rows: int, n_columns: int = 10) -> tuple[pd.DataFrame, pd.Series]:
    """Five columns matter, less and less. An odd seed gives classes; every other pair, a bend."""
    rng = np.random.default_rng([seed, n_rows])
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")
    y = X.iloc[:, :5] @ WEIGHTS + (seed // 2 % 2) * 2 * (X["x1"].abs() - 0.8)
    y += rng.normal(size=n_rows)
    return X, (y > 0).astype(int) if seed % 2 else y


def interval_covers(seed: int, n_rows: int, **settings: object) -> bool:
    """Whether the interval holds the loss that the final model has on fresh rows."""
    X, y = generated(seed, n_rows)
    answer = fslab.select(X, y, **settings)
    on_all = answer.model[0].choice(X.shape[1])[0].fit(X, y)
    X, y = generated(seed, N_FRESH)
    scores = [
        roc_auc_score(y, model.predict_proba(X)[:, 1])
        if seed % 2
        else r2_score(y, model.predict(X))
        for model in (on_all, answer.model)
    ]
    return answer.loss.low <= scores[0] - scores[1] <= answer.loss.high


def keeps_noise(seed: int, n_rows: int, n_columns: int) -> bool:
    X, y = generated(seed, n_rows, n_columns)
    shuffled = np.random.default_rng(seed).permutation(y)
    return bool(len(fslab.AutoSelector().fit(X, shuffled).selected_))


if __name__ == "__main__":
    for n_rows in (100, 400):
        n_covered = sum(interval_covers(seed, n_rows) for seed in range(N_TABLES))
        print(f"{n_rows} rows: the interval covers the loss on {n_covered} of {N_TABLES} tables")
    for shape in ((40, 10), (80, 1000), (1000, 20)):
        n_wrong = sum(keeps_noise(seed, *shape) for seed in range(N_TABLES))
        print(f"noise of shape {shape}: something is kept of {n_wrong} of {N_TABLES} tables")
