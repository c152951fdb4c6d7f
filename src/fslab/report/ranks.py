"""Methods ranked across datasets: Friedman, Wilcoxon-Holm and the critical-difference diagram."""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import friedmanchisquare

from fslab.data.io.summary import count
from fslab.evaluation.significance import ALPHA, holm
from fslab.pages.content import Block, HtmlTable, Paragraph, Section
from fslab.pages.drawing import BLUE, GREY, INK, ORANGE, Figure, label
from fslab.report.answer import p_text
from fslab.report.results import ALL_FEATURES
from fslab.report.standings import Standings, signed_rank

#: Friedman's test needs three methods, and says nothing on fewer datasets than this.
_FEWEST = 3
_DRAWN_METHODS = 16


def rank_blocks(table: Standings) -> list[Block]:
    """A table counts once: its learners and variants, which are not independent, are averaged."""
    nested = table.rows[~table.rows["optimistic"]]
    gains = nested.pivot_table("gain", "family", "method").round(9)
    if min(gains.shape) < _FEWEST:
        return []
    ranks = gains.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    pairs = _pairwise(gains[ranks.index])
    all_tied = (gains.nunique(axis=1) == 1).all()
    p_value = 1.0 if all_tied else friedmanchisquare(*gains.to_numpy().T).pvalue
    said = (
        f"Friedman's test finds {'a' if p_value < ALPHA else 'no'} difference among the "
        f"{len(ranks)} methods over {len(gains)} tables ({p_text(p_value)}). The best mean rank "
        f"is {ranks.iloc[0]:.2f}, for {ranks.index[0]}. Wilcoxon's test with Holm's correction "
        f"separates {(pairs['p (Holm)'] < ALPHA).sum()} of {count(len(pairs), 'pair')}."
    )
    tests = HtmlTable(
        pairs.sort_values("p", kind="stable"),
        "The first method of a pair has the better mean rank.",
        {"mean lead": "+z.3f", "p": ".4f", "p (Holm)": ".4f"},
        file="pairs",
    )
    return [Paragraph(said), _diagram(ranks, pairs), Section("Every pair", [tests], collapsed=True)]


def _pairwise(gains: pd.DataFrame) -> pd.DataFrame:
    pairs = pd.DataFrame(combinations(gains.columns, 2), columns=["first", "second"])
    leads = [gains[first] - gains[second] for first, second in pairs.to_numpy()]
    p_values = np.array(list(map(signed_rank, leads)))
    return pairs.assign(
        **{"mean lead": [each.mean() for each in leads], "p": p_values, "p (Holm)": holm(p_values)}
    )


def _diagram(ranks: pd.Series, pairs: pd.DataFrame) -> Figure:
    from scikit_posthocs import critical_difference_diagram  # slow to import

    shown = ranks[(np.arange(len(ranks)) < _DRAWN_METHODS) | (ranks.index == ALL_FEATURES)]
    half = pairs.pivot(index="first", columns="second", values="p (Holm)")
    half = half.reindex(index=shown.index, columns=shown.index)
    p_values = half.combine_first(half.T).fillna(1.0).loc[shown.index, shown.index]

    def draw(axes: Axes) -> None:
        colours = {name: ORANGE if name == ALL_FEATURES else BLUE for name in shown.index}
        drawn = critical_difference_diagram(
            shown,
            p_values,
            alpha=ALPHA,
            ax=axes,
            label_fmt_left="{label}",
            label_fmt_right="{label}",
            color_palette=colours,
            label_props={"bbox": {"color": "white", "pad": 2}},
            text_h_margin=(shown.max() - shown.min()) / 25 or 0.01,
            elbow_props={"linewidth": 0.9},
            marker_props={"s": 18},
            crossbar_props={"color": INK, "linewidth": 2.5},
        )
        for text in drawn["labels"]:
            name = text.get_text()
            text.set(text=f"{label(name)} ({shown[name]:.2f})", fontsize=8.5)
        axes.grid(False)
        axes.spines["top"].set_visible(True)
        axes.set_title("mean rank (1 is best)", fontsize=9, color=GREY)

    caption = (
        "Critical-difference diagram of the gain over all features, averaged over learners. "
        "A black bar joins methods that Wilcoxon-Holm cannot tell apart."
    )
    if len(shown) < len(ranks):
        caption += (
            f" It shows {len(shown)} of the {len(ranks)} methods: the best, and the baseline."
        )
    narrow = Figure(draw, caption, (5.6, 1.4 + 0.21 * len(shown)))
    return Figure(draw, caption, (8.6, narrow.size[1]), narrow)
