"""The answer as a page."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fslab.answer import wording
from fslab.answer.answer import Answer
from fslab.data.io.summary import listing
from fslab.pages.content import Block, HtmlTable, Names, Paragraph, Preformatted, Section
from fslab.pages.drawing import BLUE, GREY, INK, ORANGE, Figure, size_axis
from fslab.pages.page import render, render_fragment

_LISTED_NAMES = 40


def answer_page(answer: Answer, commands: Sequence[str] = ()) -> str:
    blocks = answer_blocks(answer)
    if commands:
        blocks.append(Section("What next", [Preformatted("\n".join(commands))]))
    return render(f"Which columns predict {answer.target}?", blocks)


def answer_fragment(answer: Answer) -> str:
    """The same for a notebook's cell."""
    return render_fragment(answer_blocks(answer))


def answer_blocks(answer: Answer) -> list[Block]:
    blocks: list[Block] = [Paragraph(wording.leak_warning(answer), "warning")] * bool(answer.leaks)
    blocks += [
        Names(wording.headline(answer), answer.features),
        Paragraph(wording.what_is_lost(answer), "answer"),
        Paragraph(wording.method(answer), "note"),
    ]
    if len(answer.curve) > 1:
        blocks.append(Section("Score against size", [curve_figure(answer), _sizes(answer)]))
    if answer.features:
        blocks.append(Section("The kept columns", [_kept(answer)]))
    if groups := wording.dropped_groups(answer):
        rows = [(why, len(names), listing(names, _LISTED_NAMES)) for why, names in groups.items()]
        table = HtmlTable(pd.DataFrame(rows, columns=["reason", "count", "columns"]))
        blocks.append(Section("The dropped columns", [table]))
    return [*blocks, Section("The data", [Paragraph(answer.data, "note")])]


def _kept(answer: Answer) -> HtmlTable:
    caption = (
        "Most important first. A loss is measured by fitting again without the column, in the "
        "folds that chose it; ± is its standard error. A column that folds often pass over has "
        "rivals that are about as good. A replacement loses no more than the tolerance."
    )
    return HtmlTable(wording.kept_table(answer), caption)


def _sizes(answer: Answer) -> Section:
    """Each size's columns, as a change from the size before if it has all of those."""
    subsets: list[list[str]] = answer.curve["features"].tolist()
    names = []
    for before, own in pairwise([list[str](), *subsets[:-1]]):
        grows = bool(before) and set(before) <= set(own)
        added = [each for each in own if each not in before] if grows else own
        names.append("+ " * grows + listing(added, _LISTED_NAMES))
    table = HtmlTable(wording.curve_table(answer).assign(which=[*names, "all"]))
    return Section("The columns at each size", [table], collapsed=True)


def curve_figure(answer: Answer) -> Figure:
    caption = (
        "The score on unseen rows when exactly so many columns are chosen. The band is the 95% "
        "interval of the difference from all columns."
    )
    return Figure(partial(draw_curve, answer), caption, (6.4, 3.6))


def draw_curve(answer: Answer, axes: Axes) -> None:
    curve, metric, n_kept = answer.curve, answer.metric, len(answer.features)
    factor = 100 if metric.percent else 1
    sizes, (scores, low, high) = (
        curve["size"],
        factor * curve[["score", "low", "high"]].to_numpy().T,
    )
    axes.fill_between(
        sizes, low, np.minimum(high, factor) if metric.best else high, color=BLUE, alpha=0.15, lw=0
    )
    axes.plot(sizes, scores, "o-", color=BLUE, ms=4)
    axes.axhline(factor * answer.baseline, color=INK, ls="--", lw=1, label="all columns")
    if answer.beats_trivial != "yes":
        axes.axhline(factor * answer.trivial, color=GREY, ls=":", lw=1, label="no columns")
    if n_kept:
        axes.axvline(n_kept, color=ORANGE, lw=1.5, label=f"the {n_kept:,} kept")
    size_axis(axes, sizes.max(), "number of columns")
    axes.set_ylabel(metric.title + " (%)" * metric.percent)
    axes.legend(loc="lower right" if metric.greater_is_better else "upper right")
