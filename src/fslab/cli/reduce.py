"""``fslab reduce``."""

from collections.abc import Sequence

from fslab.cli.model_io import apply_model


def main(argv: Sequence[str]) -> None:
    apply_model("reduce", argv, lambda model, frame: model[0].transform(frame))
