"""Storing trials where optuna-dashboard can open them."""

from typing import Any

import optuna
from optuna.distributions import json_to_distribution
from optuna.trial import TrialState

from fslab.tuning.quiet import quiet_optuna


def save(trials: list[dict[str, Any]], storage: str, name: str) -> None:
    """Write trials as a study in an Optuna storage, such as ``sqlite:///optuna.db``."""
    with quiet_optuna():
        study = optuna.create_study(storage=storage, study_name=name, direction="maximize")
    study.add_trials(
        optuna.trial.create_trial(
            state=TrialState[trial["state"]],
            value=trial["score"],
            params=trial["params"],
            distributions={k: json_to_distribution(v) for k, v in trial["distributions"].items()},
            intermediate_values=dict(enumerate(trial["running"], 1)),
            user_attrs={**trial["settings"], "n_features": trial["n_features"]},
        )
        for trial in trials
    )
