"""A run's model away from fslab's commands: what it holds, what it needs, and its server."""

import io
import json
import re
import sys
import urllib.error
import urllib.request
import zipfile
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow.models import Model

from fslab.data import load
from fslab.data.migrations import FORMAT
from fslab.errors import InputError
from fslab.experiment.config.compose import compose
from fslab.experiment.running.runner import Runner
from fslab.experiment.store.models import load_model
from fslab.experiment.store.store import Store
from fslab.paths import PACKAGE
from tests.commands import ROOT, Project, free_port, listening, wait_for, working_in

CASES = ROOT / "tests" / "data" / "cases"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A project with a table whose cells mean something only to a model that knows its reading."""
    project, rng, n = Project(tmp_path_factory.mktemp("shop")), np.random.default_rng(0), 120
    days, price, score = rng.integers(0, 900, n), rng.integers(900, 5000, n), rng.normal(size=n)
    code = rng.choice(["01", "02", "x3"], n)
    spent = days / 260 + price / 1200 + score + 2 * (code == "01")
    frame = pd.DataFrame(
        {
            "joined": (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).strftime(
                "%d/%m/%Y"
            ),
            "price": [f"${each:,}" for each in price],
            "score": np.where(rng.random(n) < 0.2, -999, score.round(2)),
            "code": code,
        }
    )
    frame.assign(spent=spent.round(3)).to_csv(project.path / "spent.csv", index=False)
    tier = np.where(spent > np.median(spent), "high", "low")
    frame.assign(tier=tier).to_csv(project.path / "tier.csv", index=False)
    return project


@pytest.fixture
def train(shop):
    """Run a job in this process, and give the folder of its model."""

    def train(path, *overrides):
        table = "dataset=file", f"dataset.path='{path}'", "dataset.missing=[-999]", "cv.folds=2"
        outcome = Runner().run(compose([*table, *overrides]))
        assert outcome.state == "finished"
        (output,) = mlflow.get_run(outcome.run_id).outputs.model_outputs
        return Path(mlflow.get_logged_model(output.model_id).artifact_location)

    with working_in(shop.path):
        yield train


@contextmanager
def server(project, folder):
    """A function that posts CSV text, or a JSON document, to `mlflow models serve`."""

    def post(body):
        kind = "text/csv" if isinstance(body, str) else "application/json"
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        address = f"http://127.0.0.1:{port}/invocations"
        request = urllib.request.Request(address, data, {"Content-Type": kind})
        with urllib.request.urlopen(request, timeout=200) as response:
            return json.load(response)["predictions"]

    port, project.env["MLFLOW_DISABLE_TELEMETRY"] = free_port(), "true"
    serve = "models", "serve", "-m", folder, "--env-manager", "local", "-h", "127.0.0.1"
    with project.serving(sys.executable, "-m", "mlflow", *serve, "-p", str(port)) as process:
        wait_for(lambda: listening(port) or process.poll() is not None)
        yield post


def records(frame):
    return {"dataframe_records": json.loads(frame.to_json(orient="records"))}


@pytest.mark.filterwarnings("ignore:The default formatting of datetime")
def test_a_classifier_is_served_with_its_reading_and_its_probabilities(shop, train):
    folder, raw = train("tier.csv", "selector=none", "learner=logistic"), pd.read_csv("tier.csv")
    model, (X, y) = mlflow.sklearn.load_model(folder), load("tier.csv", missing=[-999])
    labels, shares = model[1].predict(X).tolist(), model[1].predict_proba(X)
    assert np.mean(labels == y) > 0.85
    assert model.predict(raw).tolist() == labels
    assert mlflow.pyfunc.load_model(folder).predict(raw).tolist() == labels
    with server(shop, folder) as post:
        assert post(records(raw)) == post(raw.to_csv(index=False)) == labels
        table = pd.DataFrame(post(records(raw) | {"params": {"probabilities": True}}))
        assert list(table) == ["prediction", "p_high", "p_low"]
        assert table["prediction"].tolist() == labels
        np.testing.assert_allclose(table[["p_high", "p_low"]], shares, atol=1e-6)

        # MLflow's parser makes numbers of 01 and 02 when no other code is beside them.
        digits = (raw["code"] != "x3").to_numpy()
        assert post(raw[digits].to_csv(index=False)) == np.array(labels)[digits].tolist()
        dated = raw.assign(joined=pd.to_datetime(raw["joined"], dayfirst=True))
        assert post(records(dated)) == labels
        blank = raw[:1].assign(score=None, code=None)
        assert post(records(blank)) == model.predict(blank).tolist()
        with pytest.raises(urllib.error.HTTPError) as refusal:
            post(records(raw.assign(price="cheap")))
        assert re.search(
            r"Error: .*'price'.*'cheap'|Error: .*'cheap'.*'price'", refusal.value.read().decode()
        )


def test_a_regressor_is_served(shop, train):
    folder, raw = train("spent.csv", "selector=none", "learner=linear"), pd.read_csv("spent.csv")
    X, y = load("spent.csv", missing=[-999])
    expected = mlflow.sklearn.load_model(folder)[1].predict(X)
    assert np.corrcoef(expected, y)[0, 1] > 0.9
    with server(shop, folder) as post:
        np.testing.assert_allclose(post(records(raw)), expected)
        np.testing.assert_allclose(post(raw.to_csv(index=False)), expected)


def test_a_model_that_is_fitted_again_forgets_its_reading(train):
    model = mlflow.sklearn.load_model(train("tier.csv", "selector=none"))
    X = pd.DataFrame({"score": [-999.0, -999.0, 1.0, 2.0]})
    assert model.fit(X, list("aabb"))[0].transform(X).equals(X)


@pytest.mark.parametrize("installed", [True, False], ids=["installed", "not installed"])
def test_a_model_uses_its_own_code_only_where_fslab_is_not_installed(shop, train, installed):
    folder = train("tier.csv", "selector=none", "learner=logistic")
    script = f"""
import json, pathlib, sys
if not {installed}:
    sys.path[:] = [each for each in sys.path if not pathlib.Path(each, "fslab/paths.py").exists()]
    for name in ("hydra", "optuna", "clevercsv", "openpyxl", "python_calamine"):
        sys.modules[name] = None  # these are not among the model's requirements
import mlflow, pandas
rows = pandas.read_csv("tier.csv")
loaded = [flavor.load_model(sys.argv[1]) for flavor in (mlflow.sklearn, mlflow.pyfunc)]
import fslab
print(json.dumps([fslab.__file__, *(model.predict(rows).tolist() for model in loaded)]))"""
    file, *labels = json.loads(shop.call(sys.executable, "-c", script, folder).stdout)
    assert Path(file).parent == (PACKAGE if installed else folder / "code" / "code.zip" / "fslab")
    assert labels == 2 * [
        mlflow.sklearn.load_model(folder).predict(pd.read_csv("tier.csv")).tolist()
    ]


def test_a_models_requirements_name_its_learners_package(train):
    pytest.importorskip("lightgbm")
    Path("conf/learner").mkdir(parents=True, exist_ok=True)
    Path("conf/learner/boosted.yaml").write_text("_target_: lightgbm.LGBMClassifier\nverbose: -1")
    plain, boosted = (
        set((train("tier.csv", f"learner={name}") / "requirements.txt").read_text().split())
        for name in ("nb", "boosted")
    )
    assert boosted - plain == {f"lightgbm=={version('lightgbm')}"}
    assert not any("fslab" in each for each in boosted)


@pytest.mark.parametrize(
    "selector",
    [
        "selector=anova selector.k=1",
        "selector=wrapper selector.k=1",
        "selector=hybrid selector.filter.k=4 selector.wrapper.k=1",
        "selector=hybrid selector.wrapper.k=1 tuning=optuna tuning.n_trials=2",
        "selector=from_tree",
    ],
)
def test_a_model_holds_no_value_of_a_column_that_it_does_not_use(train, selector):
    Path("conf/selector").mkdir(parents=True, exist_ok=True)
    Path("conf/selector/from_tree.yaml").write_text(
        "_target_: sklearn.feature_selection.SelectFromModel\nmax_features: 1\n"
        "estimator: {_target_: sklearn.tree.DecisionTreeClassifier}"
    )
    folder = train(CASES / "people.csv", *selector.split(), "learner=knn")
    selected = mlflow.sklearn.load_model(folder)[0]
    assert selected.get_feature_names_out().tolist() == ["x"]
    assert {"email", "salary", "patient"} < set(selected.feature_names_in_)
    with zipfile.ZipFile(folder / "model.skops") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    stored = b"".join([(folder / "MLmodel").read_bytes(), *parts.values()])
    assert not re.search(rb"secret|PAT0", stored.replace(b"\0", b""))
    arrays = [np.load(io.BytesIO(part)) for name, part in parts.items() if name.endswith(".npy")]
    least = pd.read_csv(CASES / "people.csv")["salary"].min()
    assert not any(each.dtype.names for each in arrays)  # as a tree's nodes, with thresholds, are
    assert not any((each >= least).any() for each in arrays if each.dtype.kind == "f")


def test_the_commands_refuse_a_later_format_and_not_its_types(train):
    about = Model.load(folder := train("tier.csv"))
    about.metadata["fslab_format"] = FORMAT + 1
    about.save(folder / "MLmodel")
    with pytest.raises(InputError, match="stored by a later fslab"):
        load_model(Store(), folder.as_uri())
