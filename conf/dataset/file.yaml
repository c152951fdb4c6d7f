# Your own table: CSV, TSV, xlsx, Parquet or ARFF, by path or by URL.
_target_: fslab.data.dataset.read_dataset
path: ???
target: null    # the last column
sha256: null    # needed with a URL
drop: []
types: null     # {column: numeric or nominal}
group: null     # rows with one value of this column stay in one fold
time: null      # test only on rows that are later in this column
test: null      # a file to test on, instead of cross-validation
sheet: null
missing: null   # what marks a missing cell, instead of the usual marks
max_rows: null  # take a stratified sample
# Only for a file that is ambiguous; the error then names the one to set.
separator: null
decimal: null
encoding: null
date_format: null
header: null
