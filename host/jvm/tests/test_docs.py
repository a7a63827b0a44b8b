"""The examples of docs/spark-and-hive.md, taken from the page."""

import re
import shlex
import shutil
import subprocess
from contextlib import closing

import wasm_udf
from engines import ROOT, Hive, plugin_path, spark_submit

COMMENTS = "CREATE TEMPORARY VIEW comments AS SELECT 'a darn b' AS comment"


def example(language):
    page = (ROOT / "docs/spark-and-hive.md").read_text()
    (block,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    return block


def furnish(folder, jars):
    (folder / "terms.txt").write_text("darn\n")
    for name in ["text", "keywords"]:
        shutil.copy(plugin_path(name), folder)
        (folder / f"{name}.jar").symlink_to(jars[name].path)


def test_making_a_jar(tmp_path):
    shutil.copy(plugin_path("text"), tmp_path)
    command, printed = example("console").split("\n", 1)
    _prompt, program, *arguments = shlex.split(command)
    command = [ROOT / "target/debug" / program, *arguments]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == printed


def test_hive_classes(jars, tmp_path):
    furnish(tmp_path, jars)
    (tmp_path / "comments").mkdir()
    (tmp_path / "comments/rows").write_text("a darn b\n")
    with closing(Hive(tmp_path)) as hive:
        hive.sql(f"CREATE EXTERNAL TABLE comments (comment STRING) LOCATION '{tmp_path}/comments'")
        answers = [hive.sql(line.removesuffix(";")) for line in example("sql").splitlines()]
    assert answers[-1] == [["a **** b"]]


def test_a_running_session(application, jars, tmp_path, monkeypatch):
    furnish(tmp_path, jars)
    monkeypatch.chdir(tmp_path)
    spark = application.newSession()
    spark.sql(COMMENTS)
    names = {"wasm_udf": wasm_udf, "spark": spark}
    *_, frame = (eval(line, names) for line in example("python").splitlines())
    assert [tuple(row) for row in frame.collect()] == [("a **** b",)]


def test_a_submitted_job(jars, tmp_path):
    furnish(tmp_path, jars)
    (tmp_path / "job.py").write_text(
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        f"spark.sql({COMMENTS!r})\n"
        "print(spark.sql('SELECT cleaner(strip(comment)) FROM comments').first()[0])\n"
    )
    _program, *arguments = shlex.split(example("sh").replace("\\\n", ""))
    assert spark_submit(tmp_path, *arguments).splitlines()[-1] == "a **** b"
