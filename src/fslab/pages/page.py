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
#: A cell with more characters than this may take several lines, and in print so may such a word.
_LONG_TEXT, _LONG_WORD = 36, 14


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
    return [_cell(str(name), _alignment(values)) for name, values in table.frame.items()]


def _body(table: HtmlTable) -> list[tuple[_Cell, ...]]:
    frame, columns = table.frame[:_SHOWN_ROWS], []
    for name, values in frame.items():
        styled = table.styles is not None and name in table.styles
        styles = table.styles[name].tolist() if styled else [""] * len(frame)  # type: ignore[index]
        spec, alignment = table.formats.get(str(name), ".3g"), _alignment(values)
        pairs = zip(values, styles, strict=False)
        columns.append([_cell(cell_text(value, spec), alignment, style) for value, style in pairs])
    return list(zip(*columns, strict=True))


def _alignment(values: pd.Series) -> str:
    return "" if is_numeric_dtype(values) else "text"


def _cell(text: str, *styles: str) -> _Cell:
    long, breakable = len(text) > _LONG_TEXT, any(len(word) > _LONG_WORD for word in text.split())
    return _Cell(text, " ".join(filter(None, [*styles, "long" * long, "breakable" * breakable])))


def cell_text(value: object, spec: str) -> str:
    if pd.isna(value):
        return ""
    return re.sub("^-", "−", format(value, spec)) if isinstance(value, float) else str(value)
