"""A model means the same through ``fslab predict``, pyfunc and the server."""

import io
import json
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow.exceptions import MlflowException
from mlflow.pyfunc import scoring_server
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline

from fslab.data import load, read_dataset, write_table
from fslab.data.io.readers import delimited
from fslab.errors import InputError
from fslab.experiment.running.packing import _packed
from fslab.learners import C45, NaiveBayes
from fslab.selection import KeepAll, RankSelector

CASES = Path(__file__).parents[1] / "data" / "cases"


class Trained:
    """A model of a file, stored as a run would store it, and the ways to call it."""

    def __init__(self, fslab, store, path, k=None, learner=None, **options):
        self.fslab, self.store, self.data = fslab, store, read_dataset(path, **options)
        selector = RankSelector("ig", k=k) if k else KeepAll()
        model = Pipeline([("selector", selector), ("learner", learner or C45())])
        self.expected = model.fit(self.data.X, self.data.y).predict(self.data.X).tolist()
        self.model, self.folder = model, Path.cwd() / "model"
        for name, content in _packed(model, self.data.reading).items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)

    def command(self, *words, name="predict", status=0):
        uri = self.folder.as_uri()
        return self.fslab(name, uri, *map(str, words), status=status, store=self.store)

    def table(self, *words):
        return pd.read_csv(io.StringIO(self.command(*words).out))

    def predict(self, *words):
        return self.table(*words)["prediction"].tolist()

    def pyfunc(self):
        return mlflow.pyfunc.load_model(str(self.folder))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    uri = f"sqlite:///{tmp_path_factory.mktemp('store') / 'mlflow.db'}"
    mlflow.MlflowClient(uri).search_experiments()
    return uri


@pytest.fixture
def train(fslab, store):
    return lambda path, **options: Trained(fslab, store, CASES / path, **options)


def written(text, name="new.csv"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(name).resolve()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("eu.tsv", {"k": 1}),
        ("eu_semi.csv", {"k": 1}),
        ("na_label.csv", {}),
        ("m999.csv", {"missing": [-999]}),
    ],
)
def test_the_training_file_gets_the_predictions_of_training(train, name, options):
    model = train(name, **options)
    assert model.predict(CASES / name) == model.expected


def test_a_number_is_read_as_in_training_unless_the_file_shows_otherwise(train):
    model = train("eu.tsv", k=1)
    model.command(CASES / "eu.tsv", "--output", "reduced.xlsx", name="reduce")
    assert model.predict("reduced.xlsx") == model.expected
    small, large = model.model.predict(pd.DataFrame({"v": [21.0, 21026.0]}))
    assert model.predict(written("v\n21\n21.026\n")) == [small, large] and small != large
    assert model.predict(written("v\n21.026\n"), "--read", "decimal=point") == [small]


def test_trainings_code_page_holds_unless_a_file_is_utf8(train):
    model = train("cp1251.csv", encoding="cp1251")
    assert model.predict(CASES / "cp1251.csv") == model.expected
    assert model.predict(written((CASES / "cp1251.csv").read_text("cp1251"))) == model.expected


def test_trainings_sheet_holds_if_a_workbook_has_it(train):
    model = train("book.xlsx", sheet="March")
    assert model.predict(CASES / "book.xlsx") == model.expected
    write_table(model.data.X, "other.xlsx")
    assert model.predict("other.xlsx") == model.expected


def test_a_model_without_names_goes_by_position_or_by_its_own(train):
    model, text = train("nohead.csv", header=False), (CASES / "nohead.csv").read_text()
    for header in ("", "column_1,column_2,column_3\n", "size,noise,kind\n"):
        assert model.predict(written(header + text)) == model.expected
    assert model.predict(written("14,-0.31\n")) == model.expected[:1]
    assert "needs the 3 of training" in model.command(written("1,14,-0.31,b\n"), status=1).err


def test_one_row_has_the_date_format_of_training(train):
    model = train("dmy.csv")
    assert model.predict(written("v,noise\n01/05/2023,-0.31\n")) == model.expected[:1]
    reduced = model.command(written("v,noise\n01/05/2023,0\n"), name="reduce").out
    assert reduced.split()[1] == "2023-05-01,0"


def test_unseen_values_are_counted_and_a_column_without_known_ones_is_refused(train):
    model = train("city.csv", k=1)
    assert model.predict(CASES / "only_city.csv") == model.expected
    refusal = model.command(CASES / "upper.csv", status=1).err
    assert "'home city'" in refusal and "'SAN DIEGO'" in refusal and "'San Diego'" in refusal
    printed = model.command(written("home city\nSan Diego\nOslo\nOslo\n"))
    assert "'home city' has 2 values that training never saw: 'Oslo'" in printed.err
    assert "blank in every row" in model.command(written("id,home city\n1,\n2,\n"), status=1).err
    printed = model.command(written("id,home city\n1,\n"))
    assert "blank in every row" in printed.err and len(printed.out.splitlines()) == 2


@pytest.mark.parametrize("large_bytes", [0, delimited.LARGE_BYTES])
def test_every_row_gets_a_prediction_even_a_blank_one(train, monkeypatch, large_bytes):
    monkeypatch.setattr(delimited, "LARGE_BYTES", large_bytes)
    model, text = train("gaps.csv", k=1), (CASES / "only_gaps.csv").read_text()
    assert model.predict(CASES / "only_gaps.csv") == model.expected
    assert model.predict(written(text.replace('""', ""))) == model.expected
    assert len(model.predict(written("v,z\n,\n1,2\n\n,\n3,4\n,\n"))) == 5


def test_a_wide_file_and_nullable_numbers_are_read(train):
    model = train("gaps.csv", k=1)
    assert model.predict(written(f"v,{'long' * 40_000}\n13,x\n")) == model.expected[:1]
    frame = pd.read_csv(CASES / "gaps.csv").convert_dtypes()
    assert model.data.reading.apply(frame)["v"].equals(model.data.X["v"])


def test_a_regressor_writes_only_its_prediction(train):
    model = train("eu.tsv", target="noise", drop="y", learner=Ridge())
    table = model.table(CASES / "eu.tsv")
    assert list(table) == ["noise", "y", "prediction"]
    np.testing.assert_allclose(table["prediction"], model.expected)


def day(number, form):
    return (pd.Timestamp("1968-01-13") + pd.Timedelta(days=int(number))).strftime(form)


def labels(*names):
    return lambda number: names[int(number) * len(names) // 20_000]


#: Ways to spell a value below 20,000.
NUMBERS = {
    "plain": lambda x: f"{x / 7:.4f}",
    "dollars": lambda x: f"${x:,.2f}",
    "percent": lambda x: f"{x / 200:.1f}%",
    "accounting": lambda x: f"({x:.0f})" if x < 5000 else f"{x:.0f}",
    "marked": lambda x: "-999" if x < 4000 else "--" if x < 6000 else f"{x:.0f}",
    "thousands": lambda x: f"{x + 1000:,.0f}",
}
SPELLINGS = NUMBERS | {
    "iso": lambda x: day(x, "%Y-%m-%d"),
    "day first": lambda x: day(x, "%d/%m/%Y"),
    "month first": lambda x: day(x, "%m/%d/%y 08:30"),
    "stata": lambda x: day(x, "%d%b%Y").lower(),
    "padded": labels(" a", " b c ", " ü"),
    "booleans": labels("FALSE", "TRUE"),
    "codes": labels("007", "010", "12"),
    "formulas": labels("'=a", "'@b", "c"),
    "alike codes": labels("01", "1", "2"),
    "null label": labels("NA", "EU", "AS"),
    "null labels": labels("NA", "None", "Mild"),
}
#: Of these, pandas may keep too little to restore the value.
FRAGILE = ("thousands", "alike codes", "null label", "null labels")


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("seed", range(8))
def test_the_same_rows_give_the_same_predictions_or_an_error_that_names_the_column(train, seed):
    rng, n_rows = np.random.default_rng(seed), 60
    # Each four seeds cover every spelling, in turn with decimal points and with decimal commas.
    order = np.random.default_rng(seed // 4).permutation(list(SPELLINGS)[1:])
    names, marks = ["plain", *order[seed % 4 :: 4].tolist()], [".,", ",."][seed // 4 % 2]
    level = rng.uniform(0, 20_000, n_rows)
    text = pd.DataFrame({"id": [f"r{i}" for i in range(n_rows)]})
    for name in names:
        numbers = np.clip(level + rng.normal(0, 4000, n_rows), 0, 19_999)
        text[name] = [SPELLINGS[name](x) if rng.random() > 0.1 else "" for x in numbers]
        if name in NUMBERS:
            text[name] = text[name].str.translate(str.maketrans(".,", marks))
    text["y"] = np.where(level > 10_000, "high", "low")
    separator = rng.choice([",", ";", "\t"])
    path = written(text.to_csv(sep=separator, index=False), "training.csv")
    model = train(path, learner=NaiveBayes(), missing=[-999], first_year=1950)
    assert list(model.data.X) == names
    served = model.pyfunc()
    expected = model.model.predict_proba(model.data.X)[:, 0]

    def post(body, kind):
        schema = served.metadata.get_input_schema()
        return json.loads(scoring_server.invocations(body, kind, served, schema).response)

    def by_json(frame, **how):
        records = json.loads(frame.to_json(orient="records", **how))
        body = json.dumps({"dataframe_records": records, "params": {"probabilities": True}})
        return pd.DataFrame(post(body, "application/json")["predictions"])["p_high"]

    def by_pyfunc(frame):
        return served.predict(frame, {"probabilities": True})["p_high"]

    for rows in (np.arange(n_rows), *rng.integers(n_rows, size=(2, 1))):
        csv, exact = text.iloc[rows].to_csv(index=False), model.data.X.iloc[rows]
        dates = [name for name in names if model.data.reading.columns[name].kind == "date"]
        dated = text.iloc[rows].assign(**{n: pd.to_datetime(exact[n], unit="s") for n in dates})
        for shares in (
            model.table(written(text.iloc[rows].to_csv(sep=separator, index=False)))["p_high"],
            by_pyfunc(dated),
            by_json(text.iloc[rows]),
            by_json(dated, date_format="epoch"),
            by_json(dated, date_format="iso"),
        ):
            np.testing.assert_allclose(shares, expected[rows], atol=1e-6)
        try:
            raw = pd.read_csv(io.StringIO(csv))
            for shares in (by_pyfunc(exact), by_pyfunc(raw), by_json(raw)):
                np.testing.assert_allclose(shares, expected[rows], atol=1e-6)
            assert post(csv, "text/csv")["predictions"] == np.take(model.expected, rows).tolist()
        except (InputError, MlflowException) as error:
            assert any(f"column {name!r}" in str(error) for name in FRAGILE), error


@pytest.mark.parametrize("table", ["labor", "auto-mpg"])
@pytest.mark.parametrize("learner", ["gbm", "lightgbm", "xgboost", "catboost", "histogram"])
def test_a_booster_predicts_without_being_trusted(fslab, learner, table):
    Path("conf/learner").mkdir(parents=True)
    kind = "Classifier" if table == "labor" else "Regressor"
    target = f"_target_: sklearn.ensemble.HistGradientBoosting{kind}\nmax_iter: 3"
    Path("conf/learner/histogram.yaml").write_text(target)
    X, _ = load(table)
    X.to_csv("new.csv", index=False)
    quick = ["++learner.n_estimators=3"] * (learner != "histogram")
    words = f"dataset={table}", "selector=none", f"learner={learner}", "cv.folds=2", "register=m"
    fslab("run", *words, *quick)
    assert len(fslab("predict", "models:/m/1", "new.csv").out.splitlines()) == 1 + len(X)
