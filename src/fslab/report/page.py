"""Sections as one HTML page that needs nothing else."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jinja2
import pandas as pd
from pandas.api.types import is_numeric_dtype

from fslab import __version__
from fslab.report.content import Figure, HtmlTable, Section
from fslab.report.drawing import MARK

_SHOWN_ROWS = 100
_PIXELS_A_POINT = 4 / 3


class _Cell(NamedTuple):
    text: str
    style: str


def render(sections: Sequence[Section], files: Mapping[str, Sequence[str]]) -> str:
    """The page. ``files`` has the names of each section's CSV files, by the section's title."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fslab.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "head": _head,
        "body": _body,
        "source": lambda figure: "data:image/svg+xml;base64," + b64encode(figure.svg).decode(),
        "width": _width,
    }
    return environment.get_template("page.html.jinja").render(
        sections=sections, files=files, mark=MARK, version=__version__, shown_rows=_SHOWN_ROWS
    )


def _head(table: HtmlTable) -> list[_Cell]:
    kinds = table.frame.dtypes.items()
    return [_Cell(str(name), "" if is_numeric_dtype(kind) else "text") for name, kind in kinds]


def _body(table: HtmlTable) -> list[tuple[_Cell, ...]]:
    frame, columns = table.frame[:_SHOWN_ROWS], []
    for (name, values), head in zip(frame.items(), _head(table), strict=True):
        styled = table.styles is not None and name in table.styles
        styles = table.styles[name].tolist() if styled else [""] * len(frame)  # type: ignore[index]
        spec = table.formats.get(str(name), ".3g")
        columns.append(
            [
                _Cell(_text(value, spec), f"{head.style} {style}".strip())
                for value, style in zip(values, styles, strict=False)
            ]
        )
    return list(zip(*columns, strict=True))


def _text(value: object, spec: str) -> str:
    if pd.isna(value):
        return ""
    return re.sub("^-", "−", format(value, spec)) if isinstance(value, float) else str(value)


def _width(figure: Figure) -> int:
    points = re.search(rb'width="([\d.]+)pt"', figure.svg)
    return round(float(points[1]) * _PIXELS_A_POINT) if points else 640
