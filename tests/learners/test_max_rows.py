import numpy as np
import pytest

from fslab.data import load
from fslab.data.sampling import stratified_rows
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.learners import PART, RIPPER
from fslab.learners.prediction import Prediction


@pytest.mark.parametrize("kind", [PART, RIPPER])
def test_rule_learners_sample_a_tall_table_in_fits_and_in_wrappers(kind):
    table = Table.encode(*load("diabetes"))
    rows, columns = table.rows, table.columns
    sampled = kind(max_rows=200).fit_table(table, rows, columns)
    by_hand = kind().fit_table(table, rows[stratified_rows(table.y, 200)], columns)
    assert str(sampled) == str(by_hand) != str(kind().fit_table(table, rows, columns))
    out = Prediction.blank(table, 1, len(rows), with_proba=False)
    kind(max_rows=200).subset_predictor(table, rows, rows)(Subsets.of([np.ones(8, bool)]), out)
    np.testing.assert_array_equal(out.values[0], sampled.label_table(table, rows))
