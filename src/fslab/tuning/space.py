"""Search spaces in the plain form that a YAML file can hold."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fslab.errors import InputError

#: Maps a parameter to a list of choices, to ``{low, high, log}``, or to "observed" (a margin).
Space = Mapping[str, Any]

OBSERVED = "observed"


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
        elif isinstance(domain, Mapping) and {"low", "high"} <= domain.keys():
            low, high = domain["low"], domain["high"]
            if name in ("k", "max_features"):
                low, high = min(low, n_features), min(high, n_features)
            whole = isinstance(low, int) and isinstance(high, int)
            draw = trial.suggest_int if whole else trial.suggest_float
            settings[name] = draw(name, low, high, log=domain.get("log", False))
        elif isinstance(domain, Sequence) and not isinstance(domain, str):
            settings[name] = trial.suggest_categorical(name, list(domain))
        else:
            raise InputError(f"The space of {name} must be a list, {{low, high}} or 'observed'.")
    return settings
