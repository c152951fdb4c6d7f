"""Search spaces in the plain form that a YAML file can hold."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fslab.errors import require

#: Maps a parameter to its choices, to ``{low, high, log, step}``, or to "observed" (a margin).
Space = Mapping[str, Any]

OBSERVED = "observed"


def plain_space(space: Space) -> Space:
    """The space with any array, range or tuple as a list, once it is known to be valid."""
    return {name: _plain_domain(name, domain) for name, domain in space.items()}


def _plain_domain(name: str, domain: Any) -> Any:
    if isinstance(domain, Mapping):
        require(
            {"low", "high"} <= domain.keys() <= {"low", "high", "log", "step"},
            f"The range of {name} needs low and high, and may have log or step.",
        )
        require(not (domain.get("log") and domain.get("step")), f"{name} has both log and step.")
        return {key: _native(value) for key, value in domain.items()}
    listed = isinstance(domain, Iterable) and not isinstance(domain, str)
    domain = [*map(_native, domain)] if listed else domain
    require(
        domain and (listed or domain == OBSERVED),
        f"The space of {name} must be a list, {{low, high}} or 'observed'.",
    )
    return domain


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def candidate_margins(scores: np.ndarray) -> np.ndarray:
    """A margin for each way to cut these scores that keeps something, from keeping everything."""
    levels = np.unique(
        np.append(scores[np.isfinite(scores)], [] if np.isfinite(scores).any() else 0)
    )
    below_all = levels[0] - max(levels[-1] - levels[0], abs(levels[0]), 1e-6) / 10
    return np.append(below_all, (levels[:-1] + levels[1:]) / 2)


def suggest(trial: Any, space: Space, n_features: int, margins: np.ndarray) -> dict[str, Any]:
    """Draw settings. A margin is drawn by its rank, since scores crowd near zero."""
    settings = {}
    for name, domain in space.items():
        if domain == OBSERVED:
            # Uniform in the square root of the size, since small subsets matter most.
            kept = trial.suggest_float(f"{name}_depth", 0, 1) ** 2 * len(margins)
            settings[name] = float(margins[-min(int(kept) + 1, len(margins))])
        elif isinstance(domain, list):
            settings[name] = trial.suggest_categorical(name, domain)
        else:
            low, high, step = domain["low"], domain["high"], domain.get("step")
            if name in ("k", "max_features"):
                low, high = min(low, n_features), min(high, n_features)
            draw = trial.suggest_float
            if all(isinstance(each, int) for each in (low, high, step or 1)):
                draw, step = trial.suggest_int, step or 1
                high -= (high - low) % step
            settings[name] = draw(name, low, high, step=step, log=domain.get("log", False))
    return settings
