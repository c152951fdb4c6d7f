"""``fslab predict``."""

from collections.abc import Sequence
from typing import Any

from fslab.cli.model_io import apply_model


def main(argv: Sequence[str]) -> None:
    apply_model("predict", argv, _predictions)


def _predictions(model: Any, frame: Any) -> Any:
    import pandas as pd

    columns = [f"p_{name}" for name in model.classes_]
    result = pd.DataFrame(model.predict_proba(frame).round(6), frame.index, columns)
    result.insert(0, "prediction", model.predict(frame))
    return result
