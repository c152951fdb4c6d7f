"""Running Optuna over an objective."""

from collections.abc import Callable
from typing import Any

import numpy as np
import optuna
from optuna.distributions import distribution_to_json

from fslab.errors import InputError
from fslab.progress import progress
from fslab.tuning.objective import Objective
from fslab.tuning.quiet import quiet_optuna
from fslab.tuning.space import Space

#: Trials that are drawn at random, and never pruned, before Optuna has anything to go by.
_STARTUP_TRIALS = 7


def optimise(
    objective: Objective,
    suggest: Callable[[optuna.Trial], dict[str, Any]],
    space: Space,
    n_trials: int | None,
    timeout: float | None,
    seed: int,
) -> list[dict[str, Any]]:
    """Try the untuned default, and then Optuna's suggestions. Return the trials as plain data."""

    def attempt(trial: optuna.Trial, settings: dict[str, Any]) -> float:
        trial.set_user_attr("settings", settings)
        for step, (value, n_features) in enumerate(objective.running_scores(settings), 1):
            trial.set_user_attr("n_features", n_features)
            trial.report(value, step)
            if step < objective.n_folds and trial.should_prune():
                raise optuna.TrialPruned
        return float(np.fmax(value, -np.inf))

    with quiet_optuna(), progress("Tuning", n_trials, "trials") as advance:
        # The default has no parameters. Optuna samples jointly only those that all trials of a
        # study have, so the default gets a study of its own.
        untuned = optuna.create_study(direction="maximize")
        untuned.optimize(lambda trial: attempt(trial, {}), n_trials=1)
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=_STARTUP_TRIALS),
            pruner=optuna.pruners.MedianPruner(_STARTUP_TRIALS, n_warmup_steps=2),
        )
        if "margin" in space:  # keeping everything is always worth a trial
            study.enqueue_trial({"margin_depth": 1.0})
        study.optimize(
            lambda trial: attempt(trial, suggest(trial)),
            None if n_trials is None else n_trials - 1,
            timeout,
            catch=InputError,  # the table may refuse a trial, as a wide one does a backward search
            callbacks=[lambda *_: advance(1)],
        )
    return [
        {
            "state": trial.state.name,
            "score": trial.value,
            "params": trial.params,
            "distributions": {k: distribution_to_json(v) for k, v in trial.distributions.items()},
            "running": list(trial.intermediate_values.values()),
            "n_features": None,
            **trial.user_attrs,
        }
        for trial in (*untuned.trials, *study.trials)
        if trial.state.is_finished()  # one that was queued may have had no time
    ]
