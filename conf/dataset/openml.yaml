# A table from OpenML, by its id. This uses the network once.
_target_: fslab.data.dataset.fetch_openml_dataset
id: ???
target: null
task: ${task}
drop: []
types: null
group: null
time: null
max_rows: null
