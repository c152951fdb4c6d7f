"""A run's answer in sentences, for `fslab show` and for its description in MLflow."""

import re
from collections.abc import Mapping, Sequence

from fslab.data.io.summary import count, listing
from fslab.errors import printable
from fslab.metrics import get_metric

_DESCRIBED_FEATURES, _MAX_LENGTH = 60, 5000


def run_answer(metrics: Mapping[str, float], tags: Mapping[str, str]) -> str:
    """``tags`` are fslab's own, without their prefix."""
    metric = get_metric(tags["metric"])
    n_kept, of_all = int(metrics["n_selected"]), count(int(metrics["n_features"]), "feature")
    if metric.name not in metrics or "gain" not in metrics:
        return f"It keeps {n_kept:,} of {of_all}. Its {metric.title} is undefined."
    score, baseline = (metric.text(metrics[each + metric.name]) for each in ("", "baseline_"))
    said = f"With {n_kept:,} of {of_all}, {metric.title} is {score}, against {baseline} with all."
    if tags.get("optimistic"):
        said += " That is optimistic, since the selection saw the test rows."
    elif "verdict" in tags and "gain_low" in metrics:
        gain, low, high = (metric.format(metrics[f"gain{e}"], "+") for e in ("", "_low", "_high"))
        said += f" The gain is {gain} (95% interval {low} to {high}): {tags['verdict']}."
    if (trivial := metrics.get(f"trivial_{metric.name}")) is not None:
        said += f" The trivial model, which uses no features, has {metric.text(trivial)}."
    return said


def run_description(answer: str, features: Sequence[str]) -> str:
    """Markdown, in which a feature's name stays text."""
    names = printable(listing(features, _DESCRIBED_FEATURES)).replace("\n", " ")[:_MAX_LENGTH]
    fence = "`" * (3 + max(map(len, re.findall("`+", names)), default=0))
    return f"{answer}\n\nKept: {fence} {names or 'nothing'} {fence}"
