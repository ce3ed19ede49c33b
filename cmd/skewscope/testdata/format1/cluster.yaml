format: 1
engine: Spark 4.1.2
slots: 2
seconds:
  broadcast_rows: 7.409936849683748e-05
  grouped_rows: 4.317585999465632e-05
  groups: 0
  joined_rows: 0
  map_tasks: 0.0019147551270023702
  merged_rows: 3.7604877589636616e-05
  missed_rows: 0.0009816499736672107
  probed_rows: 0
  queries: 0.12027015298725059
  read_bytes: 6.492833213850747e-08
  read_rows: 0
  reduce_tasks: 0.00437594553790534
  scanned_bytes: 1.0917093509238978e-07
  scanned_values: 4.168611248987443e-09
  sorted_rows: 0
  stages: 0
  windowed_rows: 1.4820969737073433e-05
  written_blocks: 6.466262264092584e-05
  written_bytes: 2.385877346698647e-07
  written_rows: 7.792956368912146e-07
error:
  median: 0.19075541130005746
  worst: 5.52487628110273
