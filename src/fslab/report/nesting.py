"""The overall picture: reproduced against nested gain, by paper and kind of selector."""

from functools import partial

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from fslab.data.io.summary import count
from fslab.pages.content import Block, HtmlTable, Paragraph, Section
from fslab.pages.drawing import BLUE, FAINT, GREY, INK, ORANGE, Figure, label, legend

_GAINS = ["reproduced_gain", "nested_gain"]
_KINDS = ("Wrappers", "Subset filters", "Rankers", "Principal components")
#: Shares of the axes' width: where the labels begin, and where the columns of figures end.
_LEFT, _COLUMNS = -0.47, (1.17, 1.32)


def overview(comparisons: list[pd.DataFrame]) -> tuple[Section, bytes] | None:
    """The section and its picture as PNG, if several papers have run under both protocols."""
    cells = pd.concat(comparisons).dropna(subset=_GAINS) if comparisons else pd.DataFrame()
    if cells.empty or cells["paper"].nunique() < 2:
        return None
    cells["kind"] = pd.Categorical(
        map(_kind, cells["selector"], cells["search"], strict=True), _KINDS
    )
    groups = cells.groupby(["paper", "kind"])
    means = groups[_GAINS].mean().assign(results=groups.size()).reset_index()
    by_kind = cells.groupby("kind")[_GAINS].mean()
    drops = by_kind["reproduced_gain"] - by_kind["nested_gain"]
    overall, worst = cells[_GAINS].mean(), by_kind.loc[drops.idxmax()]
    said = (
        f"Over {len(cells)} results from {cells['paper'].nunique()} papers, selection changes "
        f"accuracy by {overall.iloc[0]:+z.2f} points on average when it sees the test rows, as in "
        f"the papers, and by {overall.iloc[1]:+z.2f} when it is nested inside each fold."
    )
    if drops.max() > 0:
        said += (
            f" Nesting takes most from {str(worst.name).lower()}: from "
            f"{worst.iloc[0]:+z.2f} to {worst.iloc[1]:+z.2f}."
        )
    draw, size = partial(_draw, means), (8.8, 1.7 + 0.34 * (len(means) + means["paper"].nunique()))
    caption = (
        "Gains. Each row is the mean over a paper's datasets, learners and selectors of a kind."
    )
    narrow = Figure(partial(_draw_narrow, means), caption, (4.2, 1.3 + 0.4 * len(means)))
    picture = Figure(draw, caption, size, narrow)
    formats = {"reproduced gain (optimistic)": "+z.2f", "nested gain": "+z.2f"}
    table = HtmlTable(
        means.rename(columns=dict(zip(_GAINS, formats, strict=True))), "", formats, file="gains"
    )
    numbers = Section("The picture as a table", [table], collapsed=True)
    blocks: list[Block] = [Paragraph(said, "answer"), picture, numbers]
    return Section("What survives nesting", blocks), picture.saved("png")


def _kind(selector: str, search: str) -> str:
    if selector in ("wrapper", "pca"):
        return "Wrappers" if selector == "wrapper" else "Principal components"
    return "Rankers" if search in ("ranker", "margin") else "Subset filters"


def _draw_narrow(means: pd.DataFrame, axes: Axes) -> None:
    places, (before, after) = range(len(means)), means[_GAINS].to_numpy().T
    axes.hlines(places, before, after, color="#9aa4af")
    papers = axes.scatter(before, places, 70, "white", edgecolors=ORANGE, lw=2, zorder=3)
    nested = axes.scatter(after, places, 45, BLUE, zorder=4)
    names = [f"{label(row.paper.title())}\n{row.kind.lower()}" for row in means.itertuples()]
    axes.axvline(0, color=INK, lw=1)
    axes.set_yticks(places, names)
    axes.set(xlabel="mean gain in accuracy (points)", ylim=(len(means) - 0.5, -0.5))
    legend(axes, [(papers, "reproduced (optimistic)"), (nested, "nested")])


def _draw(means: pd.DataFrame, axes: Axes) -> None:
    write = partial(axes.text, transform=axes.get_yaxis_transform(), va="center", fontsize=10)
    low, high = min(means[_GAINS].min().min(), 0), max(means[_GAINS].max().max(), 0)
    span, y = (high - low) or 1, 0.0
    for paper, own in means.groupby("paper"):
        axes.axhline(
            y - 0.55, _LEFT, _COLUMNS[1], color=FAINT, lw=1, clip_on=False, in_layout=False
        )
        write(_LEFT, y, label(str(paper).title()), weight="bold")
        for row in own.itertuples():
            y += 0.9
            write(_LEFT + 0.02, y, row.kind)
            write(-0.01, y, f"n = {row.results}", ha="right", color=GREY, fontsize=8)
            before, after = row.reproduced_gain, row.nested_gain
            if abs(before - after) > span / 20:  # or the dots leave no room for an arrow
                arrow = {"arrowstyle": "-|>", "color": "#9aa4af", "lw": 1.6}
                arrow |= {"shrinkA": 5, "shrinkB": 5}
                axes.annotate("", (after, y), (before, y), arrowprops=arrow)
            papers = axes.scatter(before, y, 95, "white", edgecolors=ORANGE, lw=2, zorder=3)
            nested = axes.scatter(after, y, 60, BLUE, zorder=4)
            for x, gain, colour in zip(_COLUMNS, (before, after), (ORANGE, BLUE), strict=True):
                text = f"{gain:+z.1f}".replace("-", "−")
                write(x, y, text, ha="right", color=colour, weight="bold")
        y += 1.15
    for x, name, colour in zip(_COLUMNS, ("reproduced", "nested"), (ORANGE, BLUE), strict=True):
        write(x, -0.95, name, ha="right", color=colour, fontsize=9)
    axes.axvline(0, color=INK, lw=1)
    axes.text(0, -0.95, "no gain", ha="center", va="center", color=GREY)
    axes.set(xlim=(low - span / 12, high + span / 12), ylim=(y - 0.55, -0.55), yticks=[])
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{x:+g}".replace("-", "−") if round(x, 9) else "0")
    )
    axes.set_xlabel("mean gain in accuracy over using all features (points)", labelpad=6)
    axes.spines["left"].set_visible(False)
    _frame(axes, [papers, nested], int(means["results"].sum()))


def _frame(axes: Axes, dots: list[Artist], n_results: int) -> None:
    """Place the axes between the labels and the figures, under a title and a legend."""
    canvas = axes.get_figure(root=True)
    assert canvas is not None
    canvas.set_layout_engine("none")
    inch, width = 1 / canvas.get_figheight(), 0.94 / (_COLUMNS[1] - _LEFT)
    axes.set_position((0.03 - _LEFT * width, 0.6 * inch, width, 1 - 1.95 * inch))
    title = "How much of feature selection's gain survives an honest test?"
    canvas.text(0.03, 1 - 0.36 * inch, title, fontsize=14, weight="bold")
    subtitle = f"{count(n_results, 'published result')}, each run again in two ways"
    canvas.text(0.03, 1 - 0.62 * inch, subtitle, fontsize=10, color=GREY)
    names = ["Reproduced: selected on all rows (optimistic)", "Nested: selected inside each fold"]
    place = {"bbox_to_anchor": (0.022, 1 - 0.88 * inch), "borderaxespad": 0, "handletextpad": 0.2}
    canvas.legend(dots, names, loc="center left", ncols=2, fontsize=10, handlelength=1.4, **place)
