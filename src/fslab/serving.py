"""A stored model as MLflow's pyfunc, which its server calls. Models name this module."""

from typing import Any

import mlflow.sklearn
import pandas as pd
from mlflow.exceptions import MlflowException
from sklearn.pipeline import Pipeline

from fslab.data.older_scikit_learn import older_scikit_learn
from fslab.errors import InputError

#: The parameter of a request that asks for the class probabilities too.
PROBABILITIES = "probabilities"


def prediction_table(model: Pipeline, frame: pd.DataFrame) -> pd.DataFrame:
    """The column ``prediction``, and for a classifier a column ``p_CLASS`` for each class."""
    table = pd.DataFrame({"prediction": model.predict(frame)}, frame.index)
    if not hasattr(model, "classes_"):
        return table
    names = [f"p_{name}" for name in model.classes_]
    shares = pd.DataFrame(model.predict_proba(frame).round(6), frame.index, names)
    return pd.concat([table, shares], axis=1)


class RequestError(MlflowException, InputError):
    """Rows that the model refuses. The server passes on the message of no other kind of error."""


class ServedModel:
    """A Pipeline that takes parameters, which MLflow's own wrapper of one ignores."""

    def __init__(self, model: Pipeline) -> None:
        self._model = model

    def predict(self, frame: pd.DataFrame, params: dict[str, Any] | None = None) -> Any:
        try:
            if params and params.get(PROBABILITIES):
                return prediction_table(self._model, frame)
            return self._model.predict(frame)
        except InputError as error:
            raise RequestError.invalid_parameter_value(str(error)) from error

    def get_raw_model(self) -> Pipeline:
        return self._model


def _load_pyfunc(path: str) -> ServedModel:
    """The function that MLflow looks for in a model's loader module."""
    with older_scikit_learn():
        return ServedModel(mlflow.sklearn.load_model(path))
