"""What the first release stored opens whole, and its models predict as they did.

Never make the fixtures again: users have stores like them.
"""

import io
import json
import pickle
import sys
import tarfile

import mlflow
import numpy as np
import optuna
import pandas as pd
import pytest
import skops.io
from sklearn.base import clone

from fslab.cli import predict, reduce
from fslab.data import load
from fslab.data.migrations import FORMER_NAMES
from fslab.data.older_scikit_learn import older_scikit_learn
from fslab.data.stored import StoredEstimator
from fslab.experiment.store.store import Store
from fslab.experiment.store.trust import untrusted_types
from fslab.meta.knowledge_base import KnowledgeBase
from tests.commands import ROOT, Project, working_in

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The store that fixtures/make_store.py made, in a folder that it has never been in."""
    project = Project(tmp_path_factory.mktemp("released"))
    with tarfile.open(FIXTURES / "store-0.1.0.tar.xz") as archive:
        archive.extractall(project.path, filter="data")
    with working_in(project.path):
        Store()
    return project


@pytest.fixture
def expected(released):
    """What each run's model said of new.csv."""
    with working_in(released.path):
        Store()
        yield json.loads((released.path / "expected.json").read_text())


@pytest.fixture
def models(released):
    with older_scikit_learn():
        return pickle.loads((released.path / "models.pickle").read_bytes())


def assert_as_before(model, before):
    new = pd.read_csv("new.csv")
    assert model.predict(new).tolist() == before["labels"], before["name"]
    np.testing.assert_allclose(
        model.predict_proba(new), before["probabilities"], atol=1e-12, err_msg=before["name"]
    )


def estimators_in(value):
    if isinstance(value, StoredEstimator):
        yield value
        value = list(vars(value).values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from estimators_in(each)


def test_every_former_name_is_stored_in_a_fixture(released):
    files = [*released.path.rglob("*.skops"), FIXTURES / "models-0.1.skops"]
    stored = {name for file in files for name in skops.io.get_untrusted_types(file=file)}
    folds = {"fslab.data.folds.Fold", "fslab.data.folds.WekaKFold"}  # only a user's `cv` holds them
    assert FORMER_NAMES.keys() - stored == folds
    assert not list(untrusted_types(stored))


def test_the_commands_write_what_they_wrote(expected, capsys):
    for run_id, before in expected.items():
        for name, command in {"predict": predict, "reduce": reduce}.items():
            command.main([run_id, "new.csv"])
            now, then = (
                pd.read_csv(io.StringIO(t)) for t in (capsys.readouterr().out, before[name])
            )
            pd.testing.assert_frame_equal(now, then, atol=1e-12, obj=f"{name} {before['name']}")


def test_mlflow_loads_them_with_todays_classes(expected):
    for run_id, before in expected.items():
        with older_scikit_learn():
            model = mlflow.sklearn.load_model(f"runs:/{run_id}/model")
        assert isinstance(model[0], StoredEstimator)
        assert_as_before(model, before)


def test_pickled_models_predict_as_they_did_and_again_once_stored_anew(expected, models):
    for run_id, model in models.items():
        assert_as_before(model, expected[run_id])
        assert_as_before(pickle.loads(pickle.dumps(model)), expected[run_id])


def test_a_migrated_model_has_all_the_attributes_of_one_fitted_today(released, models):
    X, y = load(released.path / "shop.csv", missing=[-999])
    for old in models.values():
        new = clone(old).fit(X, y)
        assert repr(old) == repr(new)
        for then, now in zip(old, new, strict=True):
            assert vars(then).keys() == vars(now).keys(), repr(then)
        for part in estimators_in(old.steps):
            assert part.get_params(deep=False).keys() <= vars(part).keys()


def test_models_in_a_plain_skops_file_predict_as_they_did():
    file = FIXTURES / "models-0.1.skops"
    with older_scikit_learn():
        stored, X = skops.io.load(file, skops.io.get_untrusted_types(file=file)), load("labor")[0]
    assert len(stored) > 10
    for model, before in stored:
        np.testing.assert_allclose(model.predict_proba(X), before, atol=1e-6)


@pytest.mark.parametrize("first", ["import fslab", "pass"], ids=["imported", "its own code"])
def test_the_registered_model_loads_as_a_pyfunc_in_a_new_process(released, expected, first):
    script = f"""{first}
import json, mlflow, pandas
labels = mlflow.pyfunc.load_model("models:/shop/1").predict(pandas.read_csv("new.csv"))
import fslab
print(json.dumps([labels.tolist(), "code.zip" in fslab.__file__]))"""
    run_id = released.client.get_model_version("shop", "1").run_id
    said = json.loads(released.call(sys.executable, "-c", script).stdout)
    assert said == [expected[run_id]["labels"], first == "pass"]


def test_its_runs_are_reported_and_added_to_its_knowledge_base(released):
    released.fslab("report", "--output", "page")
    page = (released.path / "page" / "index.html").read_text()
    assert all(name in page for name in ("shop", "monks-1", "parity", "fuzzy_rough", "ripper"))

    before = KnowledgeBase.read(released.path / "knowledge")
    assert "on 1 table" in released.fslab("knowledge", "add", "Default").stdout
    after = KnowledgeBase.read(released.path / "knowledge")
    assert len(after.tables) == len(before.tables) + 1
    assert len(after.results) > len(before.results) + 30


def test_its_study_goes_on_and_loses_nothing(released):
    storage = f"sqlite:///{released.path}/optuna.db"
    runs, studies = released.runs(), optuna.get_all_study_names(storage)
    assert len(optuna.load_study(study_name=studies[0], storage=storage).trials) == 3
    released.fslab("study", "small", "n_jobs=1")  # the code has changed, so the cells run again
    assert len(released.runs()) == len(runs) + 4
    assert set(optuna.get_all_study_names(storage)) > set(studies)
    assert len(pd.read_csv(released.path / "reports" / "small.csv")) == 4
