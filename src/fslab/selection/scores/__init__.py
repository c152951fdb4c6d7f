"""Single-feature scores. Each function in a module's ``SCORES`` is found by its name."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from fslab.errors import unknown
from fslab.selection.scores.base import Score

#: The scores that have no meaning for a numeric target, each with the nearest that has.
CLASSES_ONLY = {"bns": "ig", "oner": "ig", "relief": "relieff"}
#: The scores that count neighbours, and so cannot weigh rows.
UNWEIGHTED = ("relief", "relieff")


@cache
def _by_name() -> dict[str, Score]:
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    return {score.__name__: score for each in modules for score in getattr(each, "SCORES", ())}


def score_names() -> list[str]:
    return list(_by_name())


def get_score(score: str | Score) -> Score:
    """The score of that name, or the function itself."""
    if callable(score):
        return score
    if score not in score_names():
        raise unknown("score", score, score_names())
    return _by_name()[score]
