"""A run's pictures: its predictions, its features' scores, its search and its tuning."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fslab.evaluation.confusion import Confusion
from fslab.pages.drawing import BLUE, GREY, INK, ORANGE, Figure, label, label_width

#: At most this many classes, features and points are drawn.
_CLASSES, _FEATURES, _POINTS = 30, 20, 1000
#: Inches for the numbers and titles of the axes.
_MARGINS = 0.85, 0.55
_PALE = "#b9c0c8"


def prediction_figure(
    actual: np.ndarray, predicted: np.ndarray, classes: np.ndarray | None
) -> Figure:
    """The confusion matrix of class codes, or predicted against actual numbers."""
    if classes is None:
        sample = np.random.default_rng(1).permutation(len(actual))[:_POINTS]
        which = f", for {_POINTS:,} of the test rows" * (len(actual) > _POINTS)
        draw = partial(_draw_numbers, actual[sample], predicted[sample])
        return Figure(
            draw,
            f"Predicted against actual{which}. The line is a perfect prediction.",
            margins=_MARGINS,
        )
    confusion = Confusion.of(actual, predicted, classes)
    side = max(0.35 * min(len(confusion.classes), _CLASSES), 2.4)
    margin = 0.5 + label_width(confusion.predicted_labels)
    draw, size = partial(_draw_confusion, confusion), (side + margin + 0.3, side + margin)
    return Figure(draw, "Confusion matrix.", size, margins=(margin, max(0.55, 0.8 * margin)))


def selection_figures(
    tables: Mapping[str, pd.DataFrame], scores: Mapping[str, float], kept: list[str]
) -> Iterator[tuple[str, Figure]]:
    """Whichever pictures the selector's tables allow, each with its file's name."""
    if scores:
        best = pd.Series(scores).sort_values(ascending=False, kind="stable")
        margin = 0.3 + label_width(best.index[:_FEATURES])
        draw, size = (
            partial(_draw_scores, best, kept),
            (4 + margin, 1 + 0.26 * len(best[:_FEATURES])),
        )
        yield "feature_scores", Figure(draw, "Feature scores.", size, margins=(margin, 0.55))
    for name, size_column, score in (("history", "n_features", "merit"), ("path", "size", "score")):
        if name in tables and tables[name][score].notna().any():  # elimination to k has no scores
            path = tables[name].groupby(size_column)[score].max()
            draw = partial(_draw_path, path, len(kept))
            yield "search_path", Figure(draw, "The search's path.", margins=_MARGINS)
    if "trials" in tables:
        yield (
            "tuning_curve",
            Figure(partial(_draw_trials, tables["trials"]), "Tuning.", margins=_MARGINS),
        )


def _draw_numbers(actual: np.ndarray, predicted: np.ndarray, axes: Axes) -> None:
    axes.plot(actual, predicted, ".", color=BLUE, alpha=0.45, ms=5, mew=0)
    axes.plot(*[[actual.min(), actual.max()]] * 2, color=INK, lw=1)
    axes.set(xlabel="actual", ylabel="predicted")


def _draw_confusion(confusion: Confusion, axes: Axes) -> None:
    shown = np.sort(np.argsort(-confusion.counts.sum(axis=1), kind="stable")[:_CLASSES])
    columns = np.append(shown, np.arange(*confusion.counts.shape))
    counts = confusion.counts[np.ix_(shown, columns)]
    shares = counts / confusion.counts[shown].sum(axis=1, keepdims=True).clip(min=1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts + (len(shown) <= 10)):
        colour = "white" if shares[row, column] > 0.55 else INK
        axes.text(
            column + 0.5, row + 0.5, str(counts[row, column]), c=colour, ha="center", va="center"
        )
    names = [label(confusion.predicted_labels[at]) for at in columns]
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right"} if sum(map(len, names)) > 30 else {}
    axes.set_xticks(np.arange(len(columns)) + 0.5, names, **slanted)
    axes.set_yticks(np.arange(len(shown)) + 0.5, names[: len(shown)])
    which = f"; the {_CLASSES} largest classes" * (len(shown) < len(confusion.classes))
    axes.set(xlabel="predicted", ylabel="actual")
    axes.set_title(f"kappa {confusion.kappa:.3f}{which}", y=1, size=9)
    axes.invert_yaxis()
    axes.grid(False)


def _draw_scores(scores: pd.Series, kept: list[str], axes: Axes) -> None:
    best = scores[:_FEATURES]
    axes.barh(range(len(best)), best, 0.7, color=np.where(best.index.isin(kept), BLUE, _PALE))
    for place, name in enumerate(map(label, best.index)):  # far quicker than as ticks
        axes.text(
            -0.02,
            place,
            name,
            size=8,
            ha="right",
            va="center",
            transform=axes.get_yaxis_transform(),
        )
    which = f"the best {len(best)} of {len(scores):,}; " * (len(best) < len(scores))
    axes.set(xlabel=f"score ({which}blue is kept)", ylim=(len(best) - 0.4, -0.6), yticks=[])


def _draw_path(path: pd.Series, n_kept: int, axes: Axes) -> None:
    axes.plot(path.index, path, "o-", color=BLUE, ms=3)
    axes.axvline(n_kept, color=ORANGE)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_xlabel(f"number of features (the line marks the {n_kept:,} kept)")
    axes.set_ylabel(f"best {path.name} in the search")


def _draw_trials(trials: pd.DataFrame, axes: Axes) -> None:
    complete = trials[trials["state"] == "COMPLETE"]
    axes.plot(complete["trial"], complete["score"], "o", color=GREY, ms=4, label="a complete trial")
    best = complete["score"].cummax()
    axes.step(complete["trial"], best, where="post", color=BLUE, label="the best so far")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="trial", ylabel="score in the inner folds")
    axes.legend()
