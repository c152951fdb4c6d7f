"""``fslab.select`` and ``fslab.evaluate`` on generated tables, whose truth is known."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import fslab
from benchmarks.choice.truth import generated, interval_covers
from fslab.answer.answer import Answer
from fslab.data import WekaKFold
from fslab.errors import InputError
from fslab.learners import NaiveBayes, Ridge
from fslab.selection import RankSelector


@pytest.fixture(scope="module")
def planted():
    rng, n_rows = np.random.default_rng(0), 1500
    X = pd.DataFrame(rng.normal(size=(n_rows, 5)), columns=["big", "mid", "tiny", "n1", "n2"])
    y = (3 * X["big"] + 2 * X["mid"] + 0.2 * X["tiny"] + rng.normal(size=n_rows)).rename("price")
    X["doubled"], X["close"] = 2 * X["big"] + 1, X["big"] + rng.normal(0, 0.08, n_rows)
    X["loose"], X["flat"] = X["mid"] + rng.normal(0, 0.7, n_rows), "same"
    X["row_id"], X["colour"] = rng.permutation(n_rows), rng.choice(["r", "g", None], n_rows)
    X["grade"] = pd.qcut(X["big"], 12, labels=list("ABCDEFGHIJKL")).astype(str)
    return X, y, fslab.select(X, y, cv=4)


def test_each_column_gets_its_true_reason(planted):
    *_, answer = planted
    assert answer.features == ["big", "mid"] and not answer.leaks
    assert answer.columns["reason"].to_dict() == {
        **dict.fromkeys(["big", "mid"], "kept"),
        **dict.fromkeys(["n1", "n2", "colour"], "no sign of any signal"),
        "tiny": "real but too small to matter",
        "doubled": "a copy of big",
        "close": "covered by the kept columns, chiefly big",
        "grade": "covered by the kept columns, chiefly big",
        "loose": "covered by the kept columns, chiefly mid",
        "flat": "constant",
        "row_id": "a row id",
    }


def test_the_figures_are_the_true_ones(planted):
    *_, answer = planted
    kept, variance = answer.columns.loc[answer.features], 9 + 4 + 0.04 + 1
    assert kept["stand_ins"].tolist() == [["doubled", "close"], []]
    np.testing.assert_allclose(kept["removal_cost"], np.divide([9, 4], variance), atol=0.04)
    assert kept["frequency"].tolist() == [1, 1] and kept["chance"].tolist() == pytest.approx(
        [2 / 11] * 2
    )
    curve = answer.curve.set_index("size")
    assert curve.loc[1, "low"] < 9 / variance < curve.loc[1, "high"]
    assert curve.loc[3, "features"][:2] == answer.features
    assert curve["score"].iloc[-1] == answer.baseline


def test_the_model_takes_the_raw_frame(planted):
    X, y, answer = planted
    assert r2_score(y, answer.model.predict(X.iloc[:, ::-1])) == pytest.approx(0.925, abs=0.01)


def test_an_answer_shows_itself_and_can_be_stored(planted):
    *_, answer = planted
    assert "Keep 2 of 12 columns to predict price" in repr(answer)
    assert "<li>big</li>" in answer._repr_html_() and "<html" not in answer._repr_html_()
    assert answer.plot().lines[0].get_ydata().tolist() == answer.curve["score"].tolist()
    assert repr(Answer.from_json(answer.to_json())) == repr(answer)


def test_the_interval_covers_the_loss_on_fresh_rows():
    assert sum(interval_covers(seed, 100, cv=5) for seed in range(10)) >= 9


def test_the_estimate_repeats_the_whole_choice_in_each_fold():
    X, y = generated(0, 60, 200)
    answer = fslab.select(X, y, learner=Ridge(), k=8, cv=3)
    model = make_pipeline(clone(answer.model[0]), Ridge())
    assert answer.score == pytest.approx(
        r2_score(y, cross_val_predict(model, X, y, cv=WekaKFold(3)))
    )


def test_noise_keeps_nothing_and_says_so():
    X, y = generated(1, 100)
    answer = fslab.select(X, y.to_numpy()[::-1], cv=2)
    assert answer.features == [] and "nothing predicts y better than chance" in repr(answer)


def test_a_leak_is_named_first():
    X, y = generated(1, 200)
    answer = fslab.select(X.assign(refund=y * (1 + X["x9"].abs())), y, cv=2)
    assert repr(answer).startswith("Likely leak: refund")
    assert answer.columns.loc["x0", "reason"].endswith("chiefly refund")


def test_k_says_what_it_left_out():
    answer = fslab.select(*generated(0, 300), learner=Ridge(), k=1, metric="rmse")
    assert answer.columns.loc["x1", "reason"].startswith("useful")
    assert answer.loss.low > 0 and answer.score > answer.baseline
    assert "over the tolerance" in " ".join(repr(answer).split())


def test_evaluate_keeps_a_subjects_rows_together():
    rng, subject = np.random.default_rng(0), np.arange(300) // 5
    X = pd.DataFrame(rng.normal(size=(60, 30))[subject] + rng.normal(0, 0.01, (300, 30)))
    X, y = X.add_prefix("x").assign(patient=subject), rng.integers(2, size=60)[subject]
    found, split = (
        fslab.evaluate(RankSelector(k=10), NaiveBayes(), X, y, groups=each)
        for each in (None, False)
    )
    assert found.baseline < 0.65 < split.baseline and "patient" not in found.features


def test_only_the_automatic_selector_chooses_a_learner():
    with pytest.raises(InputError, match="Only AutoSelector"):
        fslab.evaluate(RankSelector(), None, *generated(1, 50))


def test_importing_fslab_loads_nothing_slow():
    check = "import sys, fslab; assert not {'numpy', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
