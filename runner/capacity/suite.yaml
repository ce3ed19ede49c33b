seed: 7
params:
  rows: 12M
  files: 8
tables:
  dimension:
    rows: $rows / 16
    columns:
      - {name: key, sequence: {}}
      - {name: weight, uniform: {min: 1, max: 1000}}
      - {name: label, type: string, keys: 500, width: 10}
  pairs:
    rows: 400
    columns:
      - {name: few, sequence: {repeat: 4}}
      - {name: copy, sequence: {}}
  lookup:
    rows: 100
    columns:
      - {name: few, sequence: {}}
      - {name: code, sequence: {}}
  facts:
    rows: $rows
    files: $files
    columns:
      - {name: id, sequence: {}}
      - {name: key, references: dimension.key, zipf: 0.8}
      - {name: few, keys: 100}
      - {name: amount, uniform: {min: 1, max: 100k}}
      - {name: note, type: string, width: 40}
