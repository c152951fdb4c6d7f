import numpy as np
import pytest

from fslab.data import load
from fslab.data.synthetic import make_dataset
from fslab.data.table import Table
from fslab.selection import svm_rfe
from fslab.selection.embedded import design_matrix


@pytest.mark.parametrize("name", ["sonar", "glass", "labor", "auto-mpg", "wide"])
def test_warm_newton_steps_reach_liblinears_weights(name, monkeypatch):
    wide = make_dataset("linear", 40, 3, 0, 97)
    X, y = (wide.X, wide.y) if name == "wide" else load(name)
    rng = np.random.default_rng(0)
    table = Table.encode(X, y, rng.integers(1, 4, len(y)), task="auto")
    sample = design_matrix(table, table.rows, 1, sparse=False)
    masks = [rng.random(len(sample.source)) < 0.9 for _ in range(3)]
    svm, shrinking = svm_rfe._SVM(sample), np.logical_and.accumulate(masks)
    ours = [svm.fit(active) for active in shrinking]
    monkeypatch.setattr(svm_rfe, "_MAX_NEWTON_SIZE", 0)
    for found, active in zip(ours, shrinking, strict=True):
        np.testing.assert_allclose(found, svm.fit(active), atol=0.02 * np.abs(found).max())
