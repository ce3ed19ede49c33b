"""Parses each line of stdin, a JSON string, with Spark's parser or with Hive's. Prints the tree, or null if it is refused."""
import json
import os
import re
import sys

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # The JVM inherits stdout, and must not write among the replies.

import py4j.java_gateway
import py4j.protocol
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("OFF")
spark_parser = spark._jsparkSession.sessionState().sqlParser()
hive_parser = spark._jvm.org.apache.hadoop.hive.ql.parse.ParseDriver()

# Undo pyspark's translation of Java's exceptions, which takes far longer than the parse.
py4j.java_gateway.get_return_value = py4j.protocol.get_return_value


def tree(sql):
    if sys.argv[1] == "hive":
        return hive_parser.parse(sql).toStringTree()
    return re.sub(r"#\d+", "", spark_parser.parsePlan(sql).toString())


for line in sys.stdin:
    try:
        reply = tree(json.loads(line))
    except py4j.protocol.Py4JJavaError:
        reply = None
    print(json.dumps(reply), file=replies, flush=True)
