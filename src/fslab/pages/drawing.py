"""One look for all figures. Their text is never parsed as mathematics."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from textwrap import wrap
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

#: Stands in the page and in PNG files, so that a later report knows that it may replace them.
MARK = "made by fslab report"
#: The kinds of file, each with the metadata that keeps dates out of it.
FORMATS: dict[str, Any] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {"Software": MARK},
}

BLUE, ORANGE, INK, GREY, FAINT = "#1f6fb2", "#d9730d", "#1d2733", "#66717e", "#e4e8ec"
#: After Okabe and Ito: distinct for colour-blind readers too.
PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#8c6d31", "#6a51a3")

#: Inches. Two of these fit side by side on a laptop, and one on a phone.
PANEL = (4.7, 3.7)

#: Inches to the right of the axes and above them, and of an average character.
_EDGE, _CHARACTER = 0.3, 0.075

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


@dataclass(frozen=True)
class Figure:
    """What ``draw`` puts on a pair of axes. Pass names from data through `label`.

    A figure that is too wide for a phone has a ``narrow`` form to show there. Given
    ``margins``, in inches to the left of the axes and below them, it is drawn in half the time.
    """

    draw: Draw
    caption: str
    size: tuple[float, float] = PANEL
    narrow: Figure | None = None
    margins: tuple[float, float] | None = None

    @property
    def pixels(self) -> int:
        """The width in a browser."""
        return round(96 * self.size[0])

    @cached_property
    def svg(self) -> bytes:
        return self.saved("svg")

    def saved(self, kind: str) -> bytes:
        """The content of a file in one of the ``FORMATS``. The same figure gives the same bytes."""
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser's fonts draw SVG text
            canvas = matplotlib.figure.Figure(
                self.size, layout=None if self.margins else "constrained"
            )
            if self.margins:
                corners = np.array([self.margins, np.subtract(self.size, _EDGE)]) / self.size
                canvas.subplots_adjust(*corners.ravel())
            self.draw(canvas.add_subplot())
            canvas.savefig(file := BytesIO(), format=kind, dpi=200, metadata=FORMATS[kind])
        return file.getvalue()


def size_axis(axes: Axes, largest: float, title: str) -> None:
    """A logarithmic axis for numbers of columns, with plain numbers on it."""
    steps = (1, 2, 3, 5) if largest <= 60 else (1, 3) if largest <= 5000 else (1,)
    ticks = [s * 10**power for power in range(7) for s in steps if s * 10**power < 0.75 * largest]
    axes.set_xscale("log")
    axes.set_xticks([*ticks, largest], [f"{each:,.0f}" for each in (*ticks, largest)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(title)


def label(text: str) -> str:
    """A name on one or two lines, without the control characters that SVG forbids."""
    text = "".join(each if each.isprintable() else " " for each in text)
    first, *rest = wrap(text, _LINE) or [""]
    second = text.removeprefix(first).strip()
    if len(second) > _LINE:  # names that are alike mostly differ at the end
        second = f"…{second[1 - _LINE :]}"
    return f"{first}\n{second}" if rest else first


def label_width(names: Iterable[str]) -> float:
    """About how many inches the widest of these takes as a `label`."""
    return _CHARACTER * min(max(map(len, names)), _LINE)


def legend(axes: Axes, entries: Iterable[tuple[Any, str]]) -> None:
    """A legend of (handle, name) pairs under the axes."""
    handles, names = zip(*((handle, label(name)) for handle, name in entries), strict=True)
    columns = 3 if max(map(len, names)) <= 18 else 2
    axes.figure.legend(handles, names, loc="outside lower center", ncols=columns)
