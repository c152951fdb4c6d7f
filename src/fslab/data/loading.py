"""Load a built-in table by name."""

import gzip
import io
import re
from pathlib import Path

import pandas as pd

BUILTIN = Path(__file__).parent / "builtin"


def builtin_names() -> list[str]:
    return sorted(path.name.removesuffix(".arff.gz") for path in BUILTIN.glob("*.arff.gz"))


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    header, body = (
        gzip.decompress((BUILTIN / f"{name}.arff.gz").read_bytes()).decode().split("@data\n")
    )
    dtypes: dict[str, object] = {}
    for column, kind in re.findall(r"^@attribute ('.*?'|\S+) (.*)$", header, re.M):
        values = [each.strip("'") for each in re.findall(r"'.*?'|[^,]+", kind[1:-1])]
        dtypes[column.strip("'")] = pd.CategoricalDtype(values) if kind[0] == "{" else float
    frame = pd.read_csv(
        io.StringIO(body), names=list(dtypes), dtype=dtypes, quotechar="'", na_values=["?"],
        keep_default_na=False,
    )  # fmt: skip
    return frame.iloc[:, :-1], frame.iloc[:, -1]
