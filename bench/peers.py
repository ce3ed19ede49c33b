"""Answers one line for each line that it reads, as Polars or as Spark."""

import sys


def polars():
    import polars as pl

    def profile(request):
        path, key = request.split("\t")
        key = key.split(",")
        counts = pl.scan_parquet(path).group_by(key).len().collect(engine="streaming")
        present = counts.drop_nulls()
        top = present.top_k(10, by="len")["len"]
        return f"{counts['len'].sum()} {present.height} {top.max()}"

    return profile


def spark():
    from pyspark.sql import SparkSession

    session = (
        SparkSession.builder.master("local[*]")
        .config("spark.driver.memory", "8g")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.ansi.enabled", "false")
        .getOrCreate()
    )

    def query(request):
        for statement in filter(str.strip, request.split(";")):
            rows = session.sql(statement).collect()
        return rows[0][0] if rows else ""

    return query


answer = {"polars": polars, "spark": spark}[sys.argv[1]]()
for line in sys.stdin:
    print(answer(line.rstrip("\n")), flush=True)
