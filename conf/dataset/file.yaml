# Your own table, such as CSV, xlsx, Parquet or ARFF, by path or by URL.
_target_: fslab.data.dataset.read_dataset
path: ???
target: null    # the last column
task: ${task}
sha256: null    # needed with a URL
drop: []
types: null     # {column: numeric or nominal}
group: null     # rows with one value of this column stay in one fold; null finds groups, false does not
time: null      # test only on rows that are later in this column
test: null      # a file to test on, instead of cross-validation
sheet: null
missing: null   # further marks of a missing cell
max_rows: null  # take a stratified sample
percent: null   # 5% is 0.05, or with `number` it is 5
# Only for a file that is ambiguous; the error then names the one to set.
separator: null
decimal: null
encoding: null
date_format: null
first_year: null
header: null
