from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from fslab.data.dataset import Dataset, read_dataset
from fslab.data.synthetic import make_dataset
from fslab.meta import features
from fslab.meta.advice import advise
from fslab.meta.aims import Aim
from fslab.meta.features import NAMES, meta_features
from fslab.meta.holdout import hold_out, without_test
from fslab.meta.knowledge_base import SHIPPED, KnowledgeBase


def test_the_papers_six():
    dataset = read_dataset("contact-lenses")
    found = meta_features(dataset)
    gains = [mutual_info_score(dataset.X[name], dataset.y) / np.log(2) for name in dataset.X]
    assert found[["classes", "rows", "attributes"]].tolist() == [3, 24, 4]
    assert found["class_entropy"] == pytest.approx(1.3, abs=0.05)  # the paper's Table VI
    assert found["class_skew"] == pytest.approx(15 / 24 - 1 / 3, abs=1e-4)
    assert found["conditional_entropy"] == pytest.approx(1.3261 - np.mean(gains), abs=2e-4)


def test_each_measure_sees_what_it_is_named_for():
    plain = meta_features(make_dataset("linear", 300, 4, 0, 0))
    assert plain[["irrelevance", "redundancy", "interaction", "missing"]].max() < 0.15
    assert meta_features(make_dataset("linear", 300, 4, 0, 36))["irrelevance"] > 0.8
    assert meta_features(make_dataset("linear", 300, 4, 4, 0))["redundancy"] > 0.6
    assert meta_features(make_dataset("parity", 300, 2, 0, 6))["interaction"] > 0.9
    assert meta_features(read_dataset("vote"))["missing"] == round(392 / 435 / 16, 4)


def test_names_have_no_say():
    dataset = read_dataset("hepatitis")
    renamed = replace(dataset, X=dataset.X.add_prefix("other "), source="other", md5="")
    pd.testing.assert_series_equal(meta_features(dataset), meta_features(renamed))


def test_held_out_rows_have_no_say():
    dataset = hold_out(read_dataset("hepatitis"), 1)
    pd.testing.assert_series_equal(meta_features(dataset), meta_features(without_test(dataset)))


def test_a_large_table_is_sampled_but_counted_whole(monkeypatch):
    shapes, landmarks = [], features.landmarks.landmarks
    monkeypatch.setattr(features, "MAX_WIDTH", 10)
    monkeypatch.setattr(
        features.landmarks,
        "landmarks",
        lambda table: shapes.append(table.values.shape) or landmarks(table),
    )
    found = meta_features(make_dataset("linear", 5000, 5, 0, 45))
    assert shapes == [(10, 1000)]
    assert found[["rows", "attributes"]].tolist() == [5000, 50]


@pytest.mark.parametrize(
    "columns",
    [
        {"constant": [1.0] * 3},
        {"blank": [np.nan] * 3, "unknown": pd.Categorical([None] * 3, ["a", "b"])},
        {"huge": [1e308, -1e308, 0.0], "word": pd.Categorical(list("aab"))},
    ],
)
def test_degenerate_tables_have_finite_values(columns):
    y = pd.Series(pd.Categorical(list("aab"), list("abc")))
    found = meta_features(Dataset(pd.DataFrame(columns), y))
    assert found.index.tolist() == list(NAMES)
    assert np.isfinite(found[~found.index.str.endswith("roc_auc")]).all()
    assert np.isfinite(advise(KnowledgeBase.read(SHIPPED), found, Aim("roc_auc"), 1)[0].gain)
