import os

import pytest
from engines import IN_MEMORY_METASTORE, SPARK_VARIABLES, make_jar
from pyspark.sql import SparkSession


@pytest.fixture(scope="session")
def jars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jars")
    names = ["grace", "text", "keywords", "conformance"]
    return {name: make_jar(name, folder / f"{name}.jar") for name in names}


@pytest.fixture(scope="session")
def application(tmp_path_factory):
    """One Spark for all tests. It starts knowing nothing of wasm-udf."""
    folder = tmp_path_factory.mktemp("spark")
    os.environ.update(SPARK_VARIABLES)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        spark = (
            SparkSession.builder.master("local[2]")
            .config("spark.hadoop.javax.jdo.option.ConnectionURL", IN_MEMORY_METASTORE)
            .config("spark.hadoop.hive.exec.scratchdir", str(folder / "scratch"))
            .enableHiveSupport()
            .getOrCreate()
        )
    jvm = spark.sparkContext._gateway.proc
    yield spark
    spark.stop()
    jvm.kill()
    jvm.wait()
