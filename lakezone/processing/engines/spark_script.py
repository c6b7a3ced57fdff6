"""Runs one SELECT on Spark. It is sent to the cluster alone, so it imports nothing of lakezone.

Its one argument is the URL of a task: a JSON file with `sql`, `inputs` (the files and the schema of each alias), `out`
(the folder for the Parquet files), `allowed` (the columns that may be written there, or null for any) and `result` (a
JSON file that gets `rows` and `without_zone`, or the `refused` columns, or `error`).

The job names the files of each table's version, and commits the new ones itself, so Spark needs no Delta library.
"""

import json
import re
import sys
from typing import Any

_SPARK_SETTINGS = {
    "spark.sql.ansi.enabled": "true",  # an overflow or a bad cast is an error, not a null
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.runSQLOnFiles": "false",
    "spark.sql.variable.substitute": "false",
}


def _hadoop_path(spark: Any, url: str) -> tuple[Any, Any]:
    """Returns Hadoop's file system for a URL, and the URL as a Hadoop path."""
    path = spark._jvm.org.apache.hadoop.fs.Path(url)
    return path.getFileSystem(spark._jsc.hadoopConfiguration()), path


def _read_task(spark: Any, url: str) -> Any:
    file_system, path = _hadoop_path(spark, url)
    return json.loads(bytes(spark._jvm.org.apache.commons.io.IOUtils.toByteArray(file_system.open(path))))


def _write_result(spark: Any, url: str, result: Any) -> None:
    file_system, path = _hadoop_path(spark, url)
    stream = file_system.create(path, True)
    stream.write(bytearray(json.dumps(result).encode()))
    stream.close()


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _read_input(spark: Any, source: Any) -> Any:
    """Reads the files of an input as one DataFrame. A column that a file lacks is null in its rows."""
    from pyspark.sql.types import StructType  # pyright: ignore[reportMissingImports]

    schema = StructType.fromJson(source["schema"])
    values = [
        f"CAST({_quoted(name)} AS TIMESTAMP_NTZ) AS {_quoted(name)}"
        if name in source["without_zone"]
        else _quoted(name)
        for name in schema.names
    ]
    if not source["files"]:
        return spark.createDataFrame([], schema).selectExpr(*values)
    if source["path_column"]:
        values.append(f"_metadata.file_name AS {source['path_column']}")
    rows = spark.read.schema(schema).option("recursiveFileLookup", True).parquet(*source["files"]).selectExpr(*values)
    for part in source["left_out"]:
        ids = _read_input(spark, part["values"])
        rows = rows.join(ids, rows[_quoted(part["column"])] == ids["value"], "left_anti")
    return rows


def _as_stored(result: Any) -> Any:
    """Gives every timestamp the zone UTC, and turns the types that Delta lacks into others."""
    from pyspark.sql.functions import col  # pyright: ignore[reportMissingImports]
    from pyspark.sql.types import StructType  # pyright: ignore[reportMissingImports]

    text = re.sub(r'(?<=[tT]ype":)"interval [a-z ]+"', '"string"', result.schema.json())
    text = re.sub(r'(?<=[tT]ype":)"timestamp_ntz"', '"timestamp"', text)
    stored = StructType.fromJson(json.loads(re.sub(r'(?<=[tT]ype":)"void"', '"integer"', text)))
    return result.select([col(_quoted(field.name)).cast(field.dataType).alias(field.name) for field in stored])


def _transform(spark: Any, task: Any) -> Any:
    for key, value in _SPARK_SETTINGS.items():
        spark.conf.set(key, value)
    for alias, source in task["inputs"].items():
        _read_input(spark, source).createOrReplaceTempView(_quoted(alias))
    sql = task["sql"].strip().rstrip(";")
    # This refuses anything but a query. spark.sql would run a command at once.
    spark._jsparkSession.sessionState().sqlParser().parseQuery(sql)
    result = spark.sql(sql)
    if allowed := task["allowed"]:
        others = [name for name in result.columns if name.lower() not in allowed["names"]]
        if len(others) > allowed["unnamed"]:
            return {"refused": others}
    _as_stored(result).write.parquet(task["out"])
    return {
        "rows": spark.read.parquet(task["out"]).count(),
        "without_zone": [name for name, spark_type in result.dtypes if spark_type == "timestamp_ntz"],
    }


def main(task_url: str) -> None:
    """Runs a task, and writes its result whether it succeeds or fails."""
    from pyspark.errors import AnalysisException  # pyright: ignore[reportMissingImports]
    from pyspark.sql import SparkSession  # pyright: ignore[reportMissingImports]

    spark: Any = SparkSession.builder.appName("lakezone").getOrCreate()
    task = _read_task(spark, task_url)
    result = {"error": "The SQL failed on the data, or a file could not be read or written."}
    try:
        result = _transform(spark, task)
    except AnalysisException as error:  # it is about the SQL, so it quotes no row
        result = {"error": "The SQL must be one valid SELECT statement: " + str(error).strip().partition("\n")[0]}
        raise
    finally:
        _write_result(spark, task["result"], result)
        spark.stop()


if __name__ == "__main__":
    main(sys.argv[1])
