import shutil
from pathlib import Path

import pandas as pd
import pytest

from fslab.errors import InputError
from fslab.meta.advice import advise
from fslab.meta.aims import Aim, recorded_metric
from fslab.meta.features import NAMES
from fslab.meta.knowledge_base import MARKS, SHIPPED, KnowledgeBase
from fslab.meta.plan import HABITS, Plan
from fslab.metrics import get_metric
from fslab.pages.folder import Folder
from tests.meta.planted import planted

RELEASED = Path(__file__).with_name("format-1")


def write(base, folder):
    Folder(folder, MARKS).write(base.files())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_files_hold_everything_in_a_fixed_order(tmp_path):
    base = planted(4)
    write(base, tmp_path / "a")
    write(KnowledgeBase.of(base.tables[::-1], base.results[::-1]), tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    read = KnowledgeBase.read(tmp_path / "a")
    pd.testing.assert_frame_equal(read.tables, base.tables)
    pd.testing.assert_frame_equal(read.results, base.results)


def test_the_released_format_still_gives_advice():
    base = KnowledgeBase.read(RELEASED)
    assert (
        Plan(
            "wrapper",
            "forward",
            "nb",
            ("selector.evaluator.cv=train", "selector.max_evaluations=2000"),
        )
        in base.plans
    )
    features = base.tables[list(NAMES)].iloc[0]
    assert len(advise(base, features, Aim(recorded_metric(get_metric("roc_auc"), base)), 3)) == 3


def test_the_released_format_is_written_again_whole(tmp_path):
    write(KnowledgeBase.read(RELEASED), tmp_path)
    for name in ("tables.csv", "results.csv"):
        before = pd.read_csv(RELEASED / name)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name)[before.columns], before)


def test_a_baseline_does_not_replace_a_run_on_all_features():
    base = planted(2)
    baselines = KnowledgeBase.of(base.tables, base.results.assign(seconds=float("nan")))
    pd.testing.assert_frame_equal((base | baselines).results, base.results)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("manifest.json", '"fslab_knowledge": 1', '"fslab_knowledge": 99', "has format 99"),
        ("manifest.json", '"plans": [', '"plans": ', "damaged"),
        ("tables.csv", "class_entropy", "entropy", "damaged"),
        ("results.csv", "seconds\n", "seconds\nnowhere,0,1,1,1,1,1\n", "damaged"),
    ],
)
def test_other_formats_and_damage_are_refused(tmp_path, file, old, new, message):
    path = shutil.copytree(RELEASED, tmp_path / "copy") / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        KnowledgeBase.read(path.parent)


def test_a_users_files_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="not as fslab left it"):
        write(planted(2), tmp_path)
    assert contents(tmp_path) == {"results.csv": b"mine"}


def test_the_shipped_base_is_large_and_has_no_caps():
    base = KnowledgeBase.read(SHIPPED)
    assert len(base.tables) >= 150
    assert base.scores("roc_auc")[[base.number(each) for each in HABITS]].notna().all(axis=None)
    assert {"auto", "boruta", "rfe"} <= {plan.selector for plan in base.plans}
    keys = {each.partition("=")[0] for plan in base.plans for each in plan.settings}
    assert keys == {"selector.k", "least_cost"}
    assert sum(map(len, contents(SHIPPED).values())) < 2**20
