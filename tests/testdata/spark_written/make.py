"""Has Spark write the tables in the given folder, and record in expected.json how it reads them."""
import json
import pathlib
import shutil
import sys
import tempfile

from pyspark.sql import SparkSession

out = pathlib.Path(sys.argv[1]).resolve()
scratch = pathlib.Path(tempfile.mkdtemp())
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.timeType.enabled", "true")
    .config("spark.sql.warehouse.dir", str(scratch / "warehouse"))
    .getOrCreate()
)
cases = []


def write(name, query, **settings):
    for key, value in settings.items():
        spark.conf.set("spark.sql." + key.replace("_", "."), value)
    spark.sql(query).coalesce(1).write.mode("overwrite").parquet(str(scratch / "written"))
    shutil.copy(next((scratch / "written").glob("*.parquet")), out / name)
    for key in settings:
        spark.conf.unset("spark.sql." + key.replace("_", "."))
    spark.conf.set("spark.sql.session.timeZone", "UTC")


def record(table, key, where="", path=None, **more):
    """Notes a key's type, and the rows and the reducer of each of its values."""
    rows = spark.read.parquet(str(path or out / table)).where(where or "true").selectExpr(f"{key} AS k")
    counts = rows.repartition(200, "k").groupBy("k").count()
    keys = sorted(counts.selectExpr("string(k)", "count", "spark_partition_id()").collect())
    keys = [{"value": value, "rows": count, "reducer": reducer} for value, count, reducer in keys]
    cases.append({"table": table, "key": key, "where": where, "type": rows.dtypes[0][1], "keys": keys, **more})


def calendars():
    days = "0001-01-01 0100-02-28 0100-03-01 1000-06-15 1582-10-04 1582-10-15 1800-01-01 1899-12-30 2026-01-01".split()
    values = ", ".join(f"'{day}'" for day in days + days[:1])
    query = f"SELECT date(col) d, timestamp(col || ' 12:30:00') t, (col || ' 12:30:00')::timestamp_ntz n FROM explode(array({values}))"
    legacy = {"parquet_datetimeRebaseModeInWrite": "LEGACY", "parquet_int96RebaseModeInWrite": "LEGACY"}
    write("legacy.parquet", query, **legacy)
    write("modern.parquet", query)
    write("legacy_dates_only.parquet", query, parquet_datetimeRebaseModeInWrite="LEGACY")
    for name, zone, unit in [("pacific", "America/Los_Angeles", "MICROS"), ("dutch", "Europe/Amsterdam", "MILLIS")]:
        write(f"legacy_{name}.parquet", query, session_timeZone=zone, parquet_outputTimestampType="TIMESTAMP_" + unit, **legacy)
        record(f"legacy_{name}.parquet", "t")
    for key in "dtn":
        record("legacy.parquet", key)
    for table in ["modern.parquet", "legacy_dates_only.parquet"]:
        record(table, "d")
        record(table, "t")
    record("legacy.parquet", "d", "d = '0001-01-01'")
    record("legacy_pacific.parquet", "t", "t < '0001-01-02'")


def collations():
    words = "explode(array('A', 'a', 'a ', 'b', '_', 'İ', 'i̇', 'ς', 'Σ', 'ΑΣ', 'ß', 'ẞ'))"
    write("collated.parquet", f"""SELECT col COLLATE UTF8_LCASE lcase, col COLLATE UTF8_BINARY_RTRIM trimmed,
        named_struct('both', col COLLATE UTF8_LCASE_RTRIM) s, col COLLATE UNICODE_CI icu, col plain FROM {words}""")
    for key in ["lcase", "trimmed", "s.both"]:
        record("collated.parquet", key)
    for where in ["lcase = 'B'", "lcase < 'B'", "lcase IN ('A', 'σ')", "lcase LIKE 'A%'", "lcase LIKE '_'", "trimmed = 'a'"]:
        record("collated.parquet", "plain", where)


def decimals():
    write("decimals.parquet", """SELECT col1::decimal(38,0) whole, col2::decimal(10,2) cents
        FROM VALUES (2, 1.5), (2, 2.49), (2, 2.5), (-2, -1.5), (1e37BD, 0)""")
    record("decimals.parquet", "cents", "whole = cents")
    record("decimals.parquet", "cents", "whole > cents")


def partitions():
    write("one.parquet", "SELECT 1 k")
    alone = "1d NaN nan -Infinity 1e3 1.5e1 1.50e1 1e38 1e-3 1. 0x1p3 +5 %2B5 １２ 12%3A30%3A00 12%3A30%3A00.25 12%3A30 24%3A00%3A00"
    alone += " 2026-1-1 2026%2D01%2D01 2026-02-30"
    together = [["1e3", "5"], ["1e3", "1.5"], ["1d", "5"], ["1d", "3000000000"], ["1e3", "3000000000"], [" 5"]]
    together += [["2026-01-01", "2026-01-01 10%3A00%3A00"], ["12%3A30%3A00", "2026-01-01"]]
    for i, folders in enumerate([[value] for value in alone.split()] + together):
        for folder in folders:
            (scratch / str(i) / f"p={folder}").mkdir(parents=True)
            shutil.copy(out / "one.parquet", scratch / str(i) / f"p={folder}")
        record("one.parquet", "p", path=scratch / str(i), folders=folders)


def sink():
    """Four batches, of which the third compacts the log, and a file that no batch committed."""
    spark.conf.set("spark.sql.streaming.fileSink.log.compactInterval", "3")
    for batch in range(4):
        spark.sql(f"SELECT {batch} k, 'a/b' p").write.mode("append").parquet(str(scratch / "source"))
    stream = spark.readStream.schema("k int, p string").option("maxFilesPerTrigger", 1).parquet(str(scratch / "source"))
    writer = stream.writeStream.partitionBy("p").option("checkpointLocation", str(scratch / "checkpoint"))
    writer.trigger(availableNow=True).start(str(out / "sink")).awaitTermination()
    shutil.copy(out / "one.parquet", out / "sink" / "p=a%2Fb" / "orphan.parquet")
    for checksum in (out / "sink").rglob(".*.crc"):
        checksum.unlink()
    record("sink", "k")


def nested():
    """Each list, map and variant is made from its row's id."""
    hot = "if(id % 10 = 9, NULL, if(id % 10 < 6, 0, id)) k, id % 13 n"
    write("nested.parquet", f"SELECT id, array(id, id) tags, map('id', array(named_struct('is', id))) pairs, {hot} FROM range(200)")
    write("variant.parquet", "SELECT id, parse_json(string(id)) v, id % 3 k FROM range(20)")


out.mkdir(parents=True, exist_ok=True)
for make in [calendars, collations, decimals, partitions, sink, nested]:
    make()
lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
(out / "expected.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")
spark.stop()
shutil.rmtree(scratch)
