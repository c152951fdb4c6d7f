"""What a page is made of. Every string here is plain text: the template escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from fslab.pages.drawing import Figure


@dataclass(frozen=True)
class Paragraph:
    """Prose. The styles ``answer`` and ``warning`` stand out, and ``note`` is small print."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class Names:
    """A sentence that stands out, over the names of the features that it is about."""

    text: str
    names: Sequence[str]


@dataclass(frozen=True)
class Links:
    """A few words, and links to files beside the page."""

    text: str
    paths: Sequence[str]


@dataclass(frozen=True)
class Preformatted:
    """Text whose spacing matters, such as rules."""

    text: str


@dataclass(frozen=True)
class HtmlTable:
    """A frame's columns, without its index.

    Attributes
    ----------
    formats : mapping
        A format spec for each column of floats, such as ``+.1f``. The default is ``.3g``.
    styles : DataFrame, optional
        Like `frame`, holding ``better``, ``worse``, ``best`` or nothing for each cell.
    file : str
        If given, the whole frame is also written to tables/EXPERIMENT-FILE.csv and .tex.
    """

    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    styles: pd.DataFrame | None = None
    file: str = ""


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. Sections nest, and a collapsed one opens on a click."""

    title: str
    blocks: Sequence[Block]
    collapsed: bool = False


Block = Paragraph | Names | Links | Preformatted | HtmlTable | Figure | Section
