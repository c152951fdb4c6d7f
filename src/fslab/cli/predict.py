"""``fslab predict``."""

from collections.abc import Sequence
from typing import Any

from fslab.cli.model_io import apply_model


def main(argv: Sequence[str]) -> None:
    apply_model("predict", argv, _predictions)


def _predictions(model: Any, frame: Any) -> Any:
    from fslab.serving import prediction_table  # slow to import, so --help does without

    return prediction_table(model, frame)
