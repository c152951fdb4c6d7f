"""The error that blames the input, and so reaches users without a traceback."""

import math
import re
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real

#: Weka's names for fslab's learners, selectors and searches.
_WEKA_NAMES = {
    weka: ours
    for ours, names in {
        "c45": "j48 c4.5",
        "ripper": "jrip",
        "nb": "naivebayes",
        "knn": "ibk ib1",
        "mlp": "multilayerperceptron",
        "rf": "randomforest",
        "svm": "smo smoreg libsvm",
        "linear": "linearregression",
        "gbm": "logitboost additiveregression",
        "ig": "infogain infogainattributeeval",
        "gr": "gainratio gainratioattributeeval",
        "su": "symmetricaluncert symmetricaluncertattributeeval",
        "chi2": "chisquared chisquaredattributeeval",
        "oner": "onerattributeeval",
        "relieff": "relieffattributeeval",
        "svm_rfe": "svmattributeeval",
        "cfs": "cfssubseteval",
        "consistency": "consistencysubseteval",
        "wrapper": "wrappersubseteval classifiersubseteval",
        "pca": "principalcomponents",
        "forward": "greedystepwise",
    }.items()
    for weka in names.split()
}


class InputError(ValueError):
    """A file, table or setting that fslab cannot use. The message says why."""


class TaskError(InputError):
    """A method that has no meaning for this kind of target. A sweep skips it."""


def require(condition: object, message: str) -> None:
    """Raise ``InputError(message)`` unless the condition holds."""
    if not condition:
        raise InputError(message)


def require_kind(value: object, kind: type, description: str) -> None:
    if not isinstance(value, kind):  # an estimator's repr is too slow to make in vain
        raise InputError(f"{value!r} is not {description}.")


def require_count(name: str, value: object, minimum: int = 1, *, optional: bool = False) -> None:
    """Check that a setting is a whole number of at least ``minimum``, or None if optional."""
    if optional and value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def require_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Check that a setting is a finite number from ``low`` to ``high``."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise InputError(f"{name} must be a number {limits}, not {value!r}.")


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones, suggesting the closest."""
    names = [str(each) for each in known]
    lowered = {each.lower(): each for each in names}
    if (ours := _WEKA_NAMES.get(str(name).lower())) in names:
        hint = f"Did you mean {ours!r}? That is fslab's name for it."
    elif closest := get_close_matches(str(name).lower(), lowered, n=1, cutoff=0.5):
        hint = f"Did you mean {lowered[closest[0]]!r}?"
    else:
        hint = f"Choose from {', '.join(names)}." if len(names) <= 30 else ""
    return InputError(f"There is no {kind} {name!r}. {hint}".strip())


def public(url: str) -> str:
    """A URL without the parts that can hold a secret: user, password, query and fragment."""
    scheme, _, rest = url.partition("://")
    if regular := re.fullmatch(r"(?:[^/?#]*@)?([^/?#@:]*(?::\d+)?(?:[/?#].*)?)", rest, re.S):
        rest = regular[1]
    else:  # the password holds characters that should have been escaped
        rest = rest.rpartition("@")[2]
    return f"{scheme}://{re.split('[?#]', rest)[0]}"


def redact(text: str) -> str:
    """The text with every URL in it made public."""
    return re.sub(r"\w+://[^\s'\"]+", lambda found: public(found[0]), text)


def printable(text: str) -> str:
    """Spell out control characters, so that a column name cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def explain(error: BaseException) -> str:
    """An error in one line, without credentials."""
    message = " ".join(str(error).split())
    return redact(
        message if isinstance(error, InputError) else f"{type(error).__name__}: {message}"
    )
