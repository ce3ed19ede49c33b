# A shop with a skewed, untidy join key, and a third table for the fields that the shop has no use for.
format: 1
params:
  rows: 4k
seed: 7
tables:
  users:
    rows: $rows / 10
    columns:
      - {name: id, sequence: {start: 1}}
      - {name: joined, type: date, uniform: {min: 2020-01-01, max: 2026-12-31}}
  orders:
    rows: $rows
    files: 2
    partition_by: [country]
    columns:
      - {name: order_id, sequence: {}}
      - name: user_id
        type: string
        references: users.id
        zipf: 1.1
        match: 90%
        nulls: 30%
        hot: [{value: 42, share: 20%}, {share: 5%}]
        sentinel: {value: 0, share: 10%}
        dirty: {padded: 2%, non_numeric: 3%, huge: 1%}
      - {name: country, type: string, histogram: [{value: US, weight: 6}, {value: FR, weight: 1}]}
      - {name: spend, type: 'decimal(9,2)', exponential: {mean: 20}}
  extras:
    rows: 1_000
    columns:
      - {name: line, type: int, sequence: {start: 10, step: 5, repeat: 2}}
      - {name: weight, type: double, normal: {mean: 500, stddev: 80}}
      - {name: seen, type: timestamp, uniform: {min: 2026-01-01, max: 2026-01-03}}
      - {name: gift, type: boolean}
      - {name: shop, type: bigint, keys: 20, zipf: 1, exact: true, order: clustered}
      - {name: item, keys: 1e2, numbered: {start: 1000, step: 10}}
      - {name: shelf, keys: 100, correlate: {column: item, share: 80%}, digit: {unit: 10, base: 10, turn: 1}}
      - {name: bin, keys: 5, collide: {target: spark, reducers: 4}}
      - {name: brand, histogram: [{value: 7, weight: 3}, {keys: 4, first: 11, weight: 2}]}
      - {name: note, type: string, keys: 50, prefix: note_, width: 12}
