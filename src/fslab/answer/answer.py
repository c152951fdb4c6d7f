"""The answer as a value: it prints, shows itself in a notebook, and is stored with its run."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from fslab.metrics import Metric, get_metric


class Loss(NamedTuple):
    """How much worse the kept columns score than all columns, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """What ``fslab.select`` returns.

    Attributes
    ----------
    features : list of str
        The columns to keep, most important first.
    score, baseline, trivial : float
        The metric with the kept columns, with all columns, and with none. These are estimates of
        the whole procedure, on rows that it did not see.
    loss : Loss
        ``value``, ``low`` and ``high``. A negative loss is a gain.
    columns : DataFrame
        A row for each column, by name, most important first: ``kept``, ``reason`` and
        ``likely_leak``; the ``removal_cost`` of a kept column, with its standard error
        ``removal_error``; the ``frequency`` with which the folds choose it, and with which
        ``chance`` would; and its ``stand_ins``.
    curve : DataFrame
        For each ``size``: the ``score``, the ``low`` and ``high`` ends of its 95% interval relative
        to all columns, the ``loss``, and the ``features``.
    model : Pipeline
        Fitted on all rows. It takes the raw frame, and ``model[0].transform`` reduces one.
    learner : str
        What kind of model that is.
    """

    target: str
    metric: Metric
    learner: str
    score: float
    baseline: float
    trivial: float
    loss: Loss
    allowed_loss: float  #: the tolerance, in the metric's units
    beats_trivial: str
    tested_on: str
    data: str  #: a description of the table
    columns: pd.DataFrame
    curve: pd.DataFrame
    model: Any = field(default=None)

    @property
    def features(self) -> list[str]:
        return self.columns.index[self.columns["kept"]].tolist()

    @property
    def leaks(self) -> list[str]:
        """The columns that nearly give the target away."""
        return self.columns.index[self.columns["likely_leak"]].tolist()

    def plot(self, ax: Any = None) -> Any:
        """Draw the score against the number of columns, and return the matplotlib axes."""
        from matplotlib import pyplot

        from fslab.answer.page import draw_curve

        ax = ax or pyplot.subplots(layout="constrained")[1]
        draw_curve(self, ax)
        return ax

    def to_html(self) -> str:
        """One page that needs no other file."""
        from fslab.answer.page import answer_page

        return answer_page(self)

    def _repr_html_(self) -> str:
        from fslab.answer.page import answer_fragment

        return answer_fragment(self)

    def __repr__(self) -> str:
        from fslab.answer.wording import answer_text

        return answer_text(self)

    def to_json(self) -> str:
        """Everything but the model. What is unknown is null."""
        parts = {"loss": pd.Series(self.loss._asdict()), "curve": self.curve}
        parts["columns"] = self.columns.reset_index()
        plain = {"features": self.features, **vars(self), "metric": self.metric.name}
        del plain["model"]
        for name, part in parts.items():
            shape = "index" if part.ndim == 1 else "records"
            plain[name] = json.loads(part.to_json(orient=shape, double_precision=15))
        return json.dumps(plain, indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Answer:
        plain = json.loads(text)
        del plain["features"]
        numbers = ["removal_cost", "removal_error", "frequency", "chance"]
        columns = pd.DataFrame(plain["columns"]).astype(dict.fromkeys(numbers, float))
        curve = pd.DataFrame(plain["curve"]).astype({"score": float, "low": float, "high": float})
        loss = Loss(*pd.Series(plain["loss"], dtype=float))
        parts = {"columns": columns.set_index("column"), "curve": curve, "loss": loss}
        return cls(**plain | parts | {"metric": get_metric(plain["metric"])})

    def tables(self) -> dict[str, pd.DataFrame]:
        """``columns`` and ``curve`` for a spreadsheet, with their lists of names as text."""
        columns, curve = self.columns.reset_index(), self.curve[:-1]
        return {
            "columns": columns.assign(stand_ins=columns["stand_ins"].map(", ".join)),
            "curve": curve.assign(features=curve["features"].map(", ".join)),
        }
