"""The forest that fslab 0.1.0 stored, and its conversion to today's trees."""

from typing import Any, NamedTuple

import numpy as np

from fslab.data.dense import DenseEncoding
from fslab.data.schema import Schema
from fslab.data.table import INDEX
from fslab.learners.ensemble.bitset import N_WORDS
from fslab.learners.ensemble.predicting import FlatTrees


class Forest(NamedTuple):
    """scikit-learn's trees, which read the encoding's one-hot matrix in single precision."""

    encoding: DenseEncoding
    trees: list[Any]

    def flattened(self, schema: Schema, n_classes: int) -> FlatTrees:
        """Trees that predict the same. Each indicator becomes a bin, and other levels bin 0."""
        source, level = self.encoding.source, self.encoding.level
        bin_of = np.where(level >= 0, _position_in_run(source) + 1, 0)
        level_starts, level_bins = np.full(len(schema.names), -1), [np.zeros(0, np.uint8)]
        for j, levels in schema.levels.items():
            level_starts[j] = sum(map(len, level_bins))
            level_bins.append(np.zeros(len(levels), np.uint8))
            level_bins[-1][level[source == j]] = bin_of[source == j]
        maps = [level_starts, np.concatenate(level_bins)]
        return FlatTrees.join(
            [FlatTrees(*_nodes(each, source, bin_of, n_classes) + maps) for each in self.trees]
        )


def _position_in_run(source: np.ndarray) -> np.ndarray:
    _, first, which = np.unique(source, return_index=True, return_inverse=True)
    return np.arange(len(source)) - first[which]


def _nodes(tree: Any, source: np.ndarray, bin_of: np.ndarray, n_classes: int) -> list[np.ndarray]:
    """The fields of ``FlatTrees`` for one tree, renumbered so that siblings are neighbours."""
    old = tree.tree_
    parents = np.flatnonzero(old.children_left >= 0)
    children = np.c_[old.children_left[parents], old.children_right[parents]]
    order, child, gain = np.append(0, children), np.zeros(old.node_count), np.zeros(old.node_count)
    impurity = old.impurity * old.weighted_n_node_samples
    child[parents] = 1 + 2 * np.arange(len(parents))
    gain[parents] = impurity[parents] - impurity[children].sum(axis=1)

    feature, threshold = old.feature[order], old.threshold[order]
    leaf = feature < 0
    values = np.zeros((leaf.sum(), n_classes))
    values[:, tree.classes_] = old.value[order[leaf], 0]
    nominal = ~leaf & (bin_of[feature.clip(0)] > 0)
    # The indicated level goes right, unless the split only parts the known from the missing.
    right = np.arange(64 * N_WORDS) == bin_of[feature[nominal], None]
    right &= threshold[nominal, None] < 1
    return [
        *np.zeros((2, 1), INDEX),
        np.where(leaf, -1, source[feature.clip(0)]).astype(INDEX),
        child[order].astype(INDEX),
        _in_double_precision(threshold),
        old.missing_go_to_left[order].astype(bool),
        gain[order].astype(np.float32),
        values,
        np.packbits(~right, axis=1, bitorder="little").view("<u8"),
    ]


def _in_double_precision(thresholds: np.ndarray) -> np.ndarray:
    """The largest numbers that single precision rounds to at most the thresholds."""
    low = thresholds.astype(np.float32)
    low = np.where(low > thresholds, np.nextafter(low, -np.inf), low)
    halfway = low.astype(float) / 2 + np.nextafter(low, np.inf).astype(float) / 2
    return np.where(halfway.astype(np.float32) > low, np.nextafter(halfway, -np.inf), halfway)
