"""The rule set: for each class, rules are added, then optimised and thinned in passes."""

from typing import NamedTuple

import numpy as np

from fslab.data.table import INDEX
from fslab.kernels.java_random import generator
from fslab.kernels.jit import kernel, lean_kernel
from fslab.learners.ripper.conditions import Scratch
from fslab.learners.ripper.description import (
    Task,
    bits_after_deletions,
    deletion,
    exception_bits,
    rule_bits,
)
from fslab.learners.ripper.growing import grow, prune
from fslab.learners.ripper.sample import CODE, Sample, discard, partition, select, weigh

#: No rule is added once the description is this many bits longer than the shortest so far.
MAX_SURPLUS_BITS = 64.0

Rules = list[np.ndarray]


class Settings(NamedTuple):
    """The estimator's parameters, as kernels take them."""

    n_folds: int
    min_weight: float
    n_optimizations: int
    seed: int


@kernel
def _find_next_rules(
    sample: Sample,
    rules: Rules,
    at: int,
    rows: np.ndarray,
    next_rules: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Update ``next_rules``: each row's first rule after rule ``at``, or ``len(rules)``."""
    stale, count = np.empty(len(rows), CODE), 0
    for row in rows:
        if next_rules[row] <= at:
            stale[count], next_rules[row] = row, len(rules)
            count += 1
    for k in range(len(rules) - 1, at, -1):
        for row in covered[: select(sample, rules[k], stale[:count], covered)]:
            next_rules[row] = k


@lean_kernel
def _add_to_next_rules(
    sample: Sample,
    target: int,
    rows: np.ndarray,
    next_rules: np.ndarray,
    sign: float,
    counts: np.ndarray,
) -> None:
    """Add the rows to their next rules' negative and positive counts, or take them away."""
    for row in rows:
        counts[next_rules[row], CODE(sample.y[row] == target)] += sign * sample.weights[row]


@kernel
def _shortest(
    sample: Sample,
    task: Task,
    variants: tuple[np.ndarray, ...],
    rules: Rules,
    at: int,
    rows: np.ndarray,
    next_rules: np.ndarray,
    tp: float,
    fp: float,
    covered: np.ndarray,
) -> np.ndarray:
    """The first of the variants of rule ``at`` that gives the shortest description."""
    lengths, counts = np.empty(len(rules), np.int64), np.zeros((len(rules) + 1, 2))
    for k in range(len(rules)):
        lengths[k] = len(rules[k])
    _add_to_next_rules(sample, task.target, rows, next_rules, 1.0, counts)
    best, least = variants[0], np.inf
    for rule in variants:
        taken, left = covered[: select(sample, rule, rows, covered)], counts.copy()
        _add_to_next_rules(sample, task.target, taken, next_rules, -1.0, left)
        p, n = weigh(sample, task.target, taken)
        bits = bits_after_deletions(task, tp + p, fp + n, lengths[at + 1 :], left[at + 1 :])
        bits += rule_bits(task, len(rule))
        if bits < least:
            best, least = rule, bits
    return best


@kernel
def _cover(
    sample: Sample,
    task: Task,
    columns: np.ndarray,
    old: Rules,
    rows: np.ndarray,
    settings: Settings,
    state: np.ndarray,
    scratch: Scratch,
) -> tuple[Rules, list[tuple[float, float]]]:
    """Optimise the old rules in turn, then add new ones. Returns them, and each one's (p, n)."""
    target, min_weight, covered = task.target, settings.min_weight, scratch.covered
    rules, counts, empty = old[:0], [], np.empty((0, 3), INDEX)
    rows, next_rules = rows.copy(), np.zeros(len(sample.y), CODE)
    tp = fp = surplus = 0.0
    while weigh(sample, target, rows)[0] > 0:
        at = len(rules)
        optimizing = at < len(old)
        growing, pruning = partition(sample, rows, settings.n_folds, state)
        if optimizing:  # a rule is not judged on rows that a later one would cover anyway
            _find_next_rules(sample, old, at, rows, next_rules, covered)
            count = 0
            for row in pruning:
                pruning[count] = row
                count += next_rules[row] == len(old)
            pruning = pruning[:count]
        rule = grow(sample, target, columns, empty, growing, min_weight, scratch)
        rule = prune(sample, target, rule, pruning, optimizing, covered)
        if optimizing:
            revision = grow(sample, target, columns, old[at], growing, min_weight, scratch)
            revision = prune(sample, target, revision, pruning, optimizing, covered)
            variants = (old[at], revision, rule)
            rule = _shortest(sample, task, variants, old, at, rows, next_rules, tp, fp, covered)

        taken = covered[: select(sample, rule, rows, covered)]
        p, n = weigh(sample, target, taken)
        if not optimizing:
            added = exception_bits(task, tp + p, fp + n) - exception_bits(task, tp, fp)
            surplus = max(0.0, surplus + rule_bits(task, len(rule)) + added)
            if surplus > MAX_SURPLUS_BITS or n >= p:
                break
        rules.append(rule)
        counts.append((p, n))
        tp, fp, rows = tp + p, fp + n, rows[: discard(rows, taken)]
    return rules, counts


@kernel
def _thin(task: Task, rules: Rules, counts: list[tuple[float, float]]) -> None:
    """Delete, from last to first, the rules that lengthen the description or mostly err."""
    tp = fp = 0.0
    for p, n in counts:
        tp, fp = tp + p, fp + n
    for k in range(len(rules) - 1, -1, -1):
        p, n = counts[k]
        if deletion(task, tp, fp, len(rules[k]), p, n)[0]:
            tp, fp = tp - p, fp - n
            rules.pop(k)


@kernel
def learn_rules(sample: Sample, columns: np.ndarray, settings: Settings, scratch: Scratch) -> Rules:
    """The rules of every class but the commonest, in the order in which they apply."""
    state, covered, n_conditions = generator(settings.seed), scratch.covered, 0.0
    for j in columns:
        n_conditions += sample.n_codes[j] * (1 if sample.nominal[j] else 2)
    all_rows, unlearned = np.empty(len(sample.y), CODE), 0.0
    for row in range(len(all_rows)):
        all_rows[row] = row
        unlearned += sample.weights[row]

    learned, rows = [np.empty((0, 3), INDEX)][:0], all_rows.copy()
    for turn in range(len(sample.turns) - 1):
        target = sample.turns[turn]
        size = weigh(sample, target, all_rows)[0]
        positives, negatives = weigh(sample, target, rows)
        task = Task(target, positives, negatives, size / unlearned, n_conditions)
        unlearned -= size
        rules = learned[:0]
        for n_passes in range(settings.n_optimizations + 1):
            rules, counts = _cover(sample, task, columns, rules, rows, settings, state, scratch)
            if n_passes:
                _thin(task, rules, counts)
        for rule in rules:
            if not len(rule):  # it takes every row that is left, as the default rule will
                return learned
            learned.append(rule)
            rows = rows[: discard(rows, covered[: select(sample, rule, rows, covered)])]
    return learned
