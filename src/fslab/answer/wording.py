"""The answer in sentences and small tables, for the terminal and the page alike."""

from textwrap import fill

import pandas as pd
from tabulate import tabulate

from fslab.answer.answer import Answer
from fslab.answer.reasons import COPY, COVERED, NO_ROOM, NO_SIGNAL, TOO_SMALL
from fslab.data.io.summary import count, listing
from fslab.errors import printable

_WIDTH, _PRINTED_ROWS = 100, 30
_SHOWN_STAND_INS = 3


def leak_warning(answer: Answer) -> str:
    if not (leaks := answer.leaks):
        return ""
    gives, it = ("gives", "it") if len(leaks) == 1 else ("give", "them")
    return (
        f"Likely leak: {listing(leaks)} nearly {gives} {answer.target} away. If you would not know "
        f"{it} when you predict, drop {it} and select again."
    )


def headline(answer: Answer) -> str:
    n_kept, of_all = len(answer.features), count(len(answer.columns), "column")
    if n_kept:
        which = f"{n_kept:,} of {of_all}" if n_kept < len(answer.columns) else "every column"
        return f"Keep {which} to predict {answer.target}."
    if (answer.columns["reason"] == TOO_SMALL).any():
        return f"Keep none of the {of_all}: they predict {answer.target} too weakly to matter."
    return f"Keep none of the {of_all}: nothing predicts {answer.target} better than chance."


def what_is_lost(answer: Answer) -> str:
    """The scores, the loss with its interval, and how far that can be trusted."""
    metric, (value, low, high) = answer.metric, answer.loss
    score, baseline, trivial = map(metric.text, (answer.score, answer.baseline, answer.trivial))
    if not answer.features:
        return (
            f"With all columns, {metric.title} is {baseline}. The trivial model, which uses none, "
            f"has {trivial}."
        )
    said = f"With {answer.learner}, {metric.title} is {score}"
    if value == low == high == 0:
        said += ", and nothing is lost."
    else:
        kind, ends = ("loss", (low, high)) if value >= 0 else ("gain", (-high, -low))
        said += f", against {baseline} with all columns: a {kind} of {metric.points(abs(value))}"
        interval = f" (95% interval {' to '.join(map(metric.format, ends))})."
        said += "." if pd.isna(low) else interval
    said += f" The trivial model, which uses no columns, has {trivial}."
    if answer.beats_trivial != "yes":
        return f"{said} These columns do not clearly beat it."
    if pd.isna(low):
        return f"{said} There are too few rows to say how sure the loss is."
    if value > answer.allowed_loss:
        more = "So the loss is" if low > answer.allowed_loss else "The loss may well be"
        said += f" {more} over the tolerance; more columns would lose less."
    return said


def method(answer: Answer) -> str:
    return (
        f"The scores come from {answer.tested_on}. The columns, their number and the learner were "
        "chosen without the rows that test them."
    )


def kept_table(answer: Answer) -> pd.DataFrame:
    """The kept columns, as text."""
    kept, number = answer.columns[answer.columns["kept"]], answer.metric.format
    costs = zip(kept["removal_cost"], kept["removal_error"], strict=True)
    table = {
        "column": kept.index,
        f"{answer.metric.title} lost without it": [
            "" if pd.isna(cost) else number(cost) + f" ± {number(error)}" * bool(error >= 0)
            for cost, error in costs
        ],
        "chosen in folds": kept["frequency"].map(percent).tolist(),
        "by chance": kept["chance"].map(percent).tolist(),
        "could be replaced by": [listing(each, _SHOWN_STAND_INS) for each in kept["stand_ins"]],
    }
    return pd.DataFrame(table)


def percent(share: float) -> str:
    """A share, never rounded to none or all."""
    if pd.isna(share):
        return ""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def dropped_groups(answer: Answer) -> dict[str, list[str]]:
    """The dropped columns by their kind of reason, each with the column that the reason names."""
    groups: dict[str, list[str]] = {}
    kinds = {COPY: "a copy", COVERED: "covered by the kept columns"}
    for name, reason in answer.columns["reason"][~answer.columns["kept"]].items():
        for start, kind in kinds.items():
            if reason.startswith(start):
                link = "of" if start == COPY else "chiefly"
                name, reason = f"{name} ({link} {reason.removeprefix(start)})", kind
        groups.setdefault(reason, []).append(name)
    order = {NO_ROOM: -1, kinds[COVERED]: 1, TOO_SMALL: 2, NO_SIGNAL: 3}
    return dict(sorted(groups.items(), key=lambda group: order.get(group[0], 0)))


def curve_table(answer: Answer) -> pd.DataFrame:
    """The curve, as text."""
    curve, number = answer.curve, answer.metric.format
    ends = zip(curve["low"], curve["high"], strict=True)
    table = {
        "columns": curve["size"].map("{:,}".format),
        answer.metric.title: curve["score"].map(number),
        "95% interval": [f"{number(low)} to {number(high)}" * (low < high) for low, high in ends],
    }
    return pd.DataFrame(table)


def answer_text(answer: Answer) -> str:
    """The whole answer, for a terminal."""
    parts = [_wrapped(leak_warning(answer)), _wrapped(headline(answer))]
    if len(kept := kept_table(answer)):
        more = f"\nand {len(kept) - _PRINTED_ROWS:,} more" * (len(kept) > _PRINTED_ROWS)
        parts.append(_tabulated(kept.loc[:, (kept != "").any()][:_PRINTED_ROWS]) + more)
    parts.append(f"{_wrapped(what_is_lost(answer))}\n{_wrapped(method(answer))}")
    if groups := dropped_groups(answer):
        lines = (f"  {why} ({len(names):,}): {listing(names)}" for why, names in groups.items())
        parts.append("\n".join(["Dropped", *(_wrapped(each, "    ") for each in lines)]))
    if answer.features and len(answer.curve) > 1:
        rows = curve_table(answer).iloc[:, :2].T.reset_index().to_numpy()
        sizes = tabulate(rows, tablefmt="plain", stralign="right", disable_numparse=True)
        parts.append(f"Other sizes\n{sizes}")
    return "\n\n".join(filter(None, parts))


def _wrapped(text: str, indent: str = "") -> str:
    return fill(printable(text), _WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _tabulated(table: pd.DataFrame) -> str:
    return tabulate(table.map(printable).to_numpy(), list(table), disable_numparse=True)
