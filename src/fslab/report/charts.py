"""Scores against features kept and against the margin, and the time taken."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fslab.pages.drawing import (
    BLUE,
    FAINT,
    GREY,
    INK,
    PALETTE,
    PANEL,
    Figure,
    label,
    legend,
    size_axis,
)
from fslab.report.results import ALL_FEATURES, OPTIMISTIC, PLAN, Scale

_MARKERS = "os^DvP*X<>"
_OTHERS = "#b9c0c8"
#: The part of a method's label that sets its size.
_SIZE = r" (k|max_features|margin)=\S+"
#: Sizes that differ by more than this factor get a logarithmic axis.
_LOG_RANGE = 8
_MARGIN_FIGURES = 3
_TIMED_METHODS = 14
#: Inches that each line of a legend adds to a figure.
_LEGEND_LINE = 0.095

#: Reads a tuned run's margin_curve.csv, given its id.
CurveReader = Callable[[str], pd.DataFrame | None]


def kept_chart(rows: pd.DataFrame, scale: Scale) -> list[Figure]:
    """A point for each plan, and a line through the sizes of one method with one learner.

    On one dataset each has its interval. Over several, a point is their mean.
    """
    several = rows["dataset"].nunique() > 1
    across = "share_kept" if several else "kept"
    rows = rows.assign(low=rows["baseline"] + scale.sign * rows["low"])
    rows = rows.assign(high=rows["baseline"] + scale.sign * rows["high"])
    figures = [across, "score", "merit", "low", "high"]
    plans = rows.groupby([*PLAN, "optimistic"], as_index=False)[figures].mean()
    plans["family"] = (
        plans["method"].str.removesuffix(OPTIMISTIC).str.replace(_SIZE, "", regex=True)
    )
    plans = plans.sort_values(["optimistic", "merit"], ascending=[True, False], kind="stable")
    methods = [name for name in plans["family"].unique() if name != ALL_FEATURES]
    if not methods:
        return []
    colours = dict(zip(methods, PALETTE, strict=False)) | {ALL_FEATURES: INK}
    markers = dict(zip(sorted(set(plans["learner"])), cycle(_MARKERS)))
    entries = [(_key(color=colour, lw=5), name) for name, colour in colours.items()]
    entries += [(_key(color=_OTHERS, lw=5), "other methods")] * (len(methods) > len(PALETTE))
    entries += [(_key(marker=m, ls="", color=GREY), name) for name, m in markers.items()][:10]
    if plans["optimistic"].any():
        entries.append((_key(marker="o", ls="", color=GREY, mfc="none"), "hollow: optimistic"))

    def draw(axes: Axes) -> None:
        lines = plans[::-1].groupby(["family", "learner", "optimistic"], sort=False)
        for (family, learner, optimistic), own in lines:
            own, colour = own.sort_values(across), colours.get(family, _OTHERS)
            face, line = "white" if optimistic else colour, f"{markers[learner]}-"
            axes.plot(
                own[across], own["score"], line, c=colour, mfc=face, alpha=0.85, clip_on=False
            )
            if not several and len(own) > 1:
                axes.fill_between(
                    own[across], own["low"], own["high"], color=colour, alpha=0.12, lw=0
                )
            elif not several:
                axes.vlines(own[across], own["low"], own["high"], color=colour, alpha=0.4)
        title, sizes = "features kept" + " (%)" * several, plans[across]
        if sizes.min() >= 1 and sizes.max() > _LOG_RANGE * sizes.min():
            size_axis(axes, sizes.max(), title)
        else:
            axes.set(xlabel=title, xlim=(0, 1.05 * max(sizes.max(), 1)))
            axes.locator_params("x", integer=True)
        axes.set_ylabel("mean " * several + scale.title)
        legend(axes, entries)

    corner = "Down" if scale.sign < 0 else "Up"
    caption = f"Score against features kept. {corner} and to the left is better."
    caption += " Bars and bands are 95% intervals of the gain over all features." * (not several)
    return [Figure(draw, caption, _size(entries))]


def margin_charts(
    rows: pd.DataFrame, scale: Scale, read: CurveReader | None = None
) -> list[Figure]:
    """A figure for each selector whose margin was swept, or tuned if curves can be read."""
    figures: list[Figure] = []
    for selector, own in rows[rows["margin"].notna() | rows["tuned_margin"]].groupby("selector"):
        swept = own["margin"].nunique() > 1
        if (swept or (read and own["tuned_margin"].any())) and len(figures) < _MARGIN_FIGURES:
            figures.append(_margin_chart(str(selector), own, scale, read))
    return figures


def _margin_chart(
    selector: str, rows: pd.DataFrame, scale: Scale, read: CurveReader | None
) -> Figure:
    several = rows["dataset"].nunique() > 1
    colours = dict(zip(sorted(set(rows["learner"])), PALETTE, strict=False))
    n_hidden = rows["learner"].nunique() - len(colours)
    rows = rows[rows["learner"].isin(colours)]
    fixed = rows[rows["margin"].notna()]
    variant = fixed["method"].str.replace(r" margin=\S+", "", regex=True)
    tuned = rows[rows["tuned_margin"] & ~rows["optimistic"]]
    styles: dict[str, dict[str, Any]] = {
        "fixed margin": {"marker": "o", "ms": 4},
        "fixed margin (optimistic)": {"marker": "o", "ms": 4, "mfc": "white", "lw": 0.7},
        "tuned, nested": {"ls": "--", "lw": 1.2},
        "tuning trials (optimistic)": {"marker": ".", "ms": 4, "lw": 0.7, "alpha": 0.5},
        ALL_FEATURES: {"ls": ":", "lw": 1.2},
    }
    lines: list[tuple[str, str, pd.Series | float]] = []
    for (learner, optimistic, _), own in fixed.groupby(["learner", "optimistic", variant]):
        kind = "fixed margin" + OPTIMISTIC * bool(optimistic)
        lines.append((kind, learner, own.groupby("margin")["score"].mean()))
    for (_, learner), own in tuned.groupby(PLAN):
        lines.append(("tuned, nested", learner, own["score"].mean()))
    for run in rows[rows["tuned_margin"]].itertuples() if read else ():
        if read and (curve := read(run.run_id)) is not None:
            scores = scale.sign * scale.factor * curve.set_index("margin")["score"]
            lines.append(("tuning trials (optimistic)", run.learner, scores))
    for learner, baseline in rows.groupby("learner")["baseline"].mean().items():
        lines.append((ALL_FEATURES, learner, baseline))
    entries = [(_key(color=colour, lw=5), name) for name, colour in colours.items()]
    kinds = dict.fromkeys(kind for kind, *_ in lines)
    entries += [(_key(color=GREY, **styles[kind]), kind) for kind in kinds]

    def draw(axes: Axes) -> None:
        for kind, learner, scores in lines:
            if isinstance(scores, pd.Series):
                axes.plot(scores.index, scores, color=colours[learner], **styles[kind])
            else:
                axes.axhline(scores, color=colours[learner], **styles[kind])
        axes.set_xlabel(f"margin of {label(selector)}")
        axes.set_ylabel("mean " * several + scale.title)
        axes.locator_params("x", nbins=6)
        legend(axes, entries)

    caption = "Score against the margin that a feature must clear."
    if "tuning trials (optimistic)" in kinds:
        caption += (
            " Trials are scored by the folds that chose among them, so trust the dashed line."
        )
    if n_hidden:
        caption += f" {n_hidden} more learners are not drawn."
    return Figure(draw, caption, _size(entries))


def time_chart(rows: pd.DataFrame) -> list[Figure]:
    """The median seconds of each method's runs."""
    seconds = rows.groupby("method")[["select_seconds", "fit_seconds"]].median().dropna()
    totals = seconds.sum(axis=1).sort_values(kind="stable")[-_TIMED_METHODS:]
    if totals.empty:
        return []

    def draw(axes: Axes) -> None:
        places, (selecting, fitting) = range(len(totals)), seconds.loc[totals.index].to_numpy().T
        first = axes.barh(places, selecting, 0.6, color=BLUE)
        second = axes.barh(places, fitting, 0.6, selecting, color="#a9cbe8")
        axes.bar_label(second, [f"{each:.3g}" for each in totals.round(3)], padding=3, fontsize=8)
        axes.set_yticks(places, [label(name) for name in totals.index], fontsize=8)
        axes.set_xlim(0, 1.2 * totals.max() or 1)
        axes.set_xlabel("seconds")
        axes.locator_params("x", nbins=4)
        axes.grid(False, axis="y")
        axes.spines["left"].set_color(FAINT)
        legend(axes, [(first, "selecting"), (second, "fitting and predicting")])

    caption = "Median time of a run, all folds together. A first run may include compilation."
    if len(totals) < len(seconds):
        caption += f" These are the slowest {len(totals)} of {len(seconds)} methods."
    return [Figure(draw, caption, (PANEL[0], 1.2 + 0.3 * len(totals)))]


def _key(**style: Any) -> Line2D:
    return Line2D([], [], **style)


def _size(entries: list[tuple[Line2D, str]]) -> tuple[float, float]:
    n_lines = sum(len(label(name).splitlines()) for _, name in entries)
    return PANEL[0], 3.0 + _LEGEND_LINE * n_lines
