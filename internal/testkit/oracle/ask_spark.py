"""Answers questions with real Spark: one JSON object a line in, and one out."""
import json
import os
import sys

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # The JVM inherits stdout, and must not write among the replies.

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.memory", "2g")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=512m -Duser.timezone=UTC")
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.ui.explainMode", "simple")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("OFF")
sessions = {}


def session_for(setup):
    key = json.dumps(setup)
    if key not in sessions:
        session = spark.newSession()
        for statement in setup:
            session.sql(statement)
        sessions[key] = session
    return sessions[key]


def answer(question):
    frame = session_for(question.get("setup") or []).sql(question["sql"])
    fields = frame.schema.fields
    numbered = [f"c{i}" for i in range(len(fields))]
    # One JSON text for each row keeps the query's order, and needs no job where Spark can fold the query away.
    cells = ", ".join(f"CAST({name} AS STRING)" for name in numbered)
    rows = frame.toDF(*numbered).selectExpr(f"to_json(array({cells}))")._jdf.collectAsList().toString()
    return {
        "names": [f.name for f in fields],
        "types": [f.dataType.simpleString() for f in fields],
        "rows": [row[0] for row in json.loads(rows)],
    }


for line in sys.stdin:
    try:
        reply = answer(json.loads(line))
    except Py4JJavaError as error:
        reply = {"error": error.java_exception.toString().splitlines()[0][:200]}
    except Exception as error:
        reply = {"error": (str(error).strip() or repr(error)).splitlines()[0][:200]}
    print(json.dumps(reply), file=replies, flush=True)
