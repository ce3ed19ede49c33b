"""`write DIR` has each engine write nested tables. `compare DIR` has each read those tables and their copies."""
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

action, root = sys.argv[1], Path(sys.argv[2])
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=UTC")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.parquet.mergeSchema", "true")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("OFF")

NESTED = """SELECT id,
  if(id % 7 = 0, NULL, transform(array_repeat(id, int(id % 4)), (x, i) -> nullif(x + i, 10))) list,
  array(NULL, array(), array(string(id), NULL, '', char(0))) lists,
  if(id % 5 = 0, NULL, map(string(id), if(id % 3 = 0, NULL, array(named_struct('d', id / 8, 'b', id % 2 = 0))))) pairs,
  if(id % 4 = 0, NULL, named_struct('b', nullif(id % 3, 0), 'c', if(id % 6 = 1, NULL, named_struct('l', array(id))))) a,
  -id `a.b`,
  array(named_struct('t', tinyint(id % 100), 's', smallint(id), 'f', float(id), 'small', CAST(id / 4 AS decimal(7, 2)),
    'wide', CAST(-id * 1e20 AS decimal(38, 3)), 'day', date_add(DATE '1500-02-01', int(id)), 'bytes', binary(string(id)),
    'at', TIMESTAMP '1700-01-01 01:02:03.456789', 'local', TIMESTAMP_NTZ '2026-01-01 01:02:03')) `sum((a * b))`
FROM range(0, 3000, 1, 1)"""

SPARK_ONLY = """SELECT id, make_ym_interval(1, int(id)) months, INTERVAL '5' HOUR hours, NULL nothing, array() empty,
  map(INTERVAL '2' YEAR, named_struct('x', make_dt_interval(int(id), 1, 2, 3.5), 'n', NULL)) spans,
  tinyint(id) t, smallint(id) s, int(id) i, 1.5 d, TIMESTAMP '2026-01-01' at, TIMESTAMP_NTZ '2026-01-01' local, x'00' `"`
FROM range(0, 5, 1, 1)"""


def duckdb(script):
    return subprocess.run(["duckdb", "-list", "-c", script], check=True, capture_output=True, text=True).stdout


def write_with_spark(name, query, **options):
    spark.sql(query).write.mode("append").options(**options).parquet(str(root / name))


def write():
    small_pages = {"parquet.page.row.count.limit": "200", "parquet.page.size.row.check.min": "1"}
    write_with_spark("spark", NESTED, **small_pages)
    write_with_spark("spark_v2", NESTED, **small_pages, **{"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"})
    write_with_spark("spark_only", SPARK_ONLY)
    write_with_spark("spark_merged", "SELECT named_struct('a', 1, 'l', array(named_struct('x', 1))) s, array(1) gone")
    write_with_spark("spark_merged", "SELECT named_struct('a', 2, 'l', array(NULL, named_struct('x', 2, 'y', 3)), 'z', 'z') s")
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
    spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
    write_with_spark("spark_legacy", NESTED)

    entry = pa.struct([("day", pa.date32()), ("at", pa.timestamp("ms")), ("price", pa.decimal128(9, 2)), ("n", pa.uint16())])
    row = {"day": date(2026, 1, 2), "at": datetime(2026, 1, 2, 3), "price": Decimal("-1.25"), "n": 65535}
    table = pa.table({
        "entries": pa.array([[row, None, {}], None, [], [row] * 9] * 500, pa.list_(entry)),
        "maps": pa.array([[(1, [("a", None)]), (2, [])], [], None, [(3, None)]] * 500, pa.map_(pa.int8(), pa.map_(pa.string(), pa.float32()))),
    })
    for version in ["1.0", "2.0"]:
        (root / f"pyarrow_{version}").mkdir()
        pq.write_table(table, root / f"pyarrow_{version}/a.parquet", data_page_version=version, data_page_size=50, row_group_size=900)
    for version in ["v1", "v2"]:
        (root / f"duckdb_{version}").mkdir()
        duckdb(f"""COPY (SELECT CASE WHEN i % 5 > 0 THEN range(i % 4) END l, {{'m': MAP {{i::text: [i / 3, NULL]}}, 's': NULLIF(i % 3, 0)}} s
            FROM range(5000) t(i)) TO '{root}/duckdb_{version}/a.parquet' (PARQUET_VERSION {version})""")


def as_spark_reads(path):
    frame = spark.read.parquet(str(path))
    return frame.schema.simpleString(), sorted(frame.selectExpr("string(struct(*))").collect())


def as_pyarrow_reads(path):
    return pq.read_table(path).to_pylist()


def as_duckdb_reads(path):
    return duckdb(f"SELECT column_name, column_type FROM (DESCRIBE FROM '{path}/*.parquet'); FROM '{path}/*.parquet'")


def compare():
    spark.conf.set("spark.sql.parquet.enableVectorizedReader", "false")  # It lacks an encoding that DuckDB writes.
    for copy in sorted((root / "copies").iterdir()):
        readers = [as_spark_reads]
        if copy.name not in ["spark_merged", "spark_legacy"]:  # The others neither merge schemas nor rebase dates.
            readers.append(as_pyarrow_reads)
            if not copy.name.startswith("pyarrow"):  # It would show that an unsigned integer was widened, as Spark does.
                readers.append(as_duckdb_reads)
        for read in readers:
            want, got = read(root / copy.name), read(copy)
            print(copy.name, read.__name__, "same" if want == got else f"differs:\n{str(want)[:900]}\n{str(got)[:900]}")


{"write": write, "compare": compare}[action]()
spark.stop()
