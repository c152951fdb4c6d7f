"""The fitted model: a flat list of rules on the table's own values, and prediction from it."""

from typing import NamedTuple

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.data.table import INDEX
from fslab.kernels.jit import kernel
from fslab.learners.prediction import Prediction, decide
from fslab.learners.ripper.conditions import Scratch
from fslab.learners.ripper.covering import Settings, learn_rules
from fslab.learners.ripper.sample import AT_LEAST, AT_MOST, Sample


class RuleList(NamedTuple):
    """Rule ``k`` has the conditions ``edges[k]:edges[k + 1]``. The last rule has none."""

    edges: np.ndarray
    columns: np.ndarray
    operators: np.ndarray
    operands: np.ndarray  #: a number, or the code of a nominal value
    class_weights: np.ndarray  #: (rules, classes): the training rows that each is first to cover


@kernel
def first_matches(model: RuleList, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The first rule that covers each row."""
    edges, columns, operators, operands, _ = model
    matches = np.empty(len(rows), INDEX)
    for i, row in enumerate(rows):
        rule = at = 0
        while at < edges[rule + 1]:
            value, operator = values[columns[at], row], operators[at]
            high_enough = (value >= operands[at]) | (operator == AT_MOST)
            low_enough = (value <= operands[at]) | (operator == AT_LEAST)
            if high_enough and low_enough:
                at += 1
            else:
                rule += 1
                at = edges[rule]
        matches[i] = rule
    return matches


@kernel
def rule_votes(
    model: RuleList, priors: np.ndarray, values: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The class weights of each row's rule, or ``priors`` if that covered no training row."""
    votes = np.empty((len(rows), len(priors)))
    for i, rule in enumerate(first_matches(model, values, rows)):
        covered = 0.0
        for c in range(len(priors)):
            covered += model.class_weights[rule, c]
        for c in range(len(priors)):
            votes[i, c] = model.class_weights[rule, c] if covered > 0 else priors[c]
    return votes


@kernel
def fit_rule_list(
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    n_classes: int,
    sample: Sample,
    chosen: np.ndarray,
    settings: Settings,
    scratch: Scratch,
) -> RuleList:
    """Learn from the ``chosen`` columns of a sample, which codes ``values[columns][:, rows]``."""
    rules = learn_rules(sample, chosen, settings, scratch)
    edges = np.zeros(len(rules) + 2, np.int64)
    for k in range(len(rules)):
        edges[k + 1] = edges[k] + len(rules[k])
    size = edges[-1] = edges[-2]
    class_weights = np.zeros((len(rules) + 1, n_classes))
    model = RuleList(
        edges, np.empty(size, INDEX), np.empty(size, INDEX), np.empty(size), class_weights
    )
    for k in range(len(rules)):
        for step in range(len(rules[k])):
            at, j, example = edges[k] + step, rules[k][step, 0], 0
            while sample.codes[j, example] != rules[k][step, 2]:
                example += 1
            model.columns[at], model.operators[at] = columns[j], rules[k][step, 1]
            model.operands[at] = values[columns[j], rows[example]]
    for i, k in enumerate(first_matches(model, values, rows)):
        class_weights[k, sample.y[i]] += sample.weights[i]
    return model


@kernel
def predict_subsets(
    values: np.ndarray,
    train: np.ndarray,
    columns: np.ndarray,
    n_classes: int,
    sample: Sample,
    subsets: Subsets,
    settings: Settings,
    scratch: Scratch,
    test: np.ndarray,
    priors: np.ndarray,
    out: Prediction,
) -> None:
    """Predict the test rows from a fit on each subset of the sample's columns."""
    for s in range(len(out.values)):
        chosen = columns_of(subsets, s)
        model = fit_rule_list(values, train, columns, n_classes, sample, chosen, settings, scratch)
        decide(rule_votes(model, priors, values, test), out.values[s], out.proba[s])
