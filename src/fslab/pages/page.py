"""Blocks as one HTML page that needs no other file."""

import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from pandas.api.types import is_numeric_dtype

from fslab import __version__
from fslab.pages.content import Block, HtmlTable
from fslab.pages.drawing import MARK

_SHOWN_ROWS = 100
#: A cell with more characters than this may take several lines.
_LONG_TEXT = 36


class _Cell(NamedTuple):
    text: str
    style: str


def render(
    title: str, blocks: Sequence[Block], footer: str = "", *, navigation: bool = False
) -> str:
    """The page. With ``navigation``, links to its sections stay at the top of the window."""
    return _render(title=title, blocks=blocks, footer=footer, navigation=navigation)


def render_fragment(blocks: Sequence[Block]) -> str:
    """The blocks for a notebook's cell, with a style that touches nothing else."""
    return _render(title=None, blocks=blocks)


def _render(**content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fslab.pages", "."),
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
    }
    return environment.get_template("page.html.jinja").render(
        **content, mark=MARK, version=__version__, shown_rows=_SHOWN_ROWS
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
        texts = [cell_text(value, spec) for value in values]
        columns.append(
            [
                _Cell(text, f"{head.style} {style}{' long' * (len(text) > _LONG_TEXT)}".strip())
                for text, style in zip(texts, styles, strict=False)
            ]
        )
    return list(zip(*columns, strict=True))


def cell_text(value: object, spec: str) -> str:
    if pd.isna(value):
        return ""
    return re.sub("^-", "−", format(value, spec)) if isinstance(value, float) else str(value)
