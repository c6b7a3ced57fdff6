import json
import os
import subprocess

import pytest

from tests.lineage.oracle import PEOPLE, assert_agrees, corpus, views
from tests.support.tools import needs, python_environment

RUN_QUERIES = """
import json, sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
spark.conf.set("spark.sql.shuffle.partitions", "1")
spark.conf.set("spark.sql.codegen.wholeStage", "false")
all_views, queries = json.load(sys.stdin)
results = {sql: [] for sql in queries}
for views in all_views:
    for name, select in views.items():
        spark.sql(select).createOrReplaceTempView(name)
    for sql in queries:
        frame = spark.sql(sql)
        results[sql].append((frame.columns, [list(map(repr, row)) for row in frame.collect()]))
json.dump(results, open("results.json", "w"))
"""


@pytest.mark.slow
def test_the_names_are_sparks_and_every_column_that_carries_personal_values_is_personal(tmp_path):
    needs("java", "Spark")
    exact = [*corpus("exact.sql"), *corpus("exact_spark.sql")]
    task = json.dumps([list(map(views, PEOPLE)), [*exact, *corpus("cautious_spark.sql")]])
    command = [python_environment("pyspark") / "bin/python", "-c", RUN_QUERIES]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}

    process = subprocess.run(command, input=task, text=True, cwd=tmp_path, env=environment, capture_output=True)

    assert process.returncode == 0, process.stderr[-3000:]
    for sql, ((names, before), (_, after)) in json.loads((tmp_path / "results.json").read_text()).items():
        assert_agrees(sql, "spark", names, [before, after], is_exact=sql in exact)
