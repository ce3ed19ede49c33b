"""Given pairs of files, says whether pyarrow finds the same values in their nested columns."""
import sys

import pyarrow as pa
import pyarrow.parquet as pq


def plain(value):
    """Leaves out what a copy need not keep: the zone of a timestamp, which INT96 does not record."""
    if not value.is_valid:
        return None
    if pa.types.is_struct(value.type):
        return [plain(part) for part in value.values()]
    if pa.types.is_nested(value.type):
        return [plain(part) for part in value.values]
    if pa.types.is_timestamp(value.type):
        return value.cast(pa.timestamp("us"), safe=False).value
    return value.as_py()


for paths in zip(sys.argv[1::2], sys.argv[2::2]):
    original, copy = (pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read() for path in paths)
    for field in copy.schema:
        if pa.types.is_nested(field.type):
            want, got = ([plain(value) for value in table[field.name]] for table in (original, copy))
            print(paths[0], field.name, "same" if want == got else f"differs:\n{str(want)[:500]}\n{str(got)[:500]}")
