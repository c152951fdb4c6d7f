"""One look for all figures. Their text is never parsed as mathematics."""

import warnings
from collections.abc import Callable, Iterable
from io import BytesIO
from textwrap import wrap
from typing import Any

import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes

from fslab.report.content import Figure

#: Stands in the page and in PNG files, so that a later report knows that it may replace them.
MARK = "made by fslab report"

BLUE, ORANGE, INK, GREY, FAINT = "#1f6fb2", "#d9730d", "#1d2733", "#66717e", "#e4e8ec"
#: After Okabe and Ito: distinct for colour-blind readers too.
PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#8c6d31", "#6a51a3")

#: Inches. Two of these fit side by side on a laptop, and one on a phone.
PANEL = (4.7, 3.7)

#: Characters on a line of a label.
_LINE = 32

_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "fslab",
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8,
}

Draw = Callable[[Axes], None]


def figure(draw: Draw, caption: str, size: tuple[float, float] = PANEL) -> Figure:
    """What ``draw`` puts on a pair of axes. Pass names from data through `label`."""
    return Figure(_render(draw, size, format="svg", metadata={"Date": None}), caption)


def png(draw: Draw, size: tuple[float, float]) -> bytes:
    return _render(draw, size, format="png", dpi=200, metadata={"Software": MARK})


def label(text: str) -> str:
    """A name on one or two lines, without the control characters that SVG forbids."""
    text = "".join(each if each.isprintable() else " " for each in text)
    first, *rest = wrap(text, _LINE) or [""]
    second = text.removeprefix(first).strip()
    if len(second) > _LINE:  # names that are alike mostly differ at the end
        second = f"…{second[1 - _LINE :]}"
    return f"{first}\n{second}" if rest else first


def legend(axes: Axes, entries: Iterable[tuple[Any, str]]) -> None:
    """A legend of (handle, name) pairs under the axes."""
    handles, names = zip(*((handle, label(name)) for handle, name in entries), strict=True)
    columns = 3 if max(map(len, names)) <= 18 else 2
    axes.figure.legend(handles, names, loc="outside lower center", ncols=columns)


def _render(draw: Draw, size: tuple[float, float], **options: Any) -> bytes:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw SVG text
        canvas = matplotlib.figure.Figure(size, layout="constrained")
        draw(canvas.add_subplot())
        canvas.savefig(file := BytesIO(), **options)
    return file.getvalue()
