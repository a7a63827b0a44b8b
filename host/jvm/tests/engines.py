"""Starting real Hive and Spark, and making jars for them."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pyspark

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
TESTING_JAR = ROOT / "target/jvm/testing.jar"
PYSPARK = Path(pyspark.__file__).parent
SPARK_VARIABLES = {"SPARK_CONF_DIR": str(HERE / "conf"), "PYSPARK_PYTHON": sys.executable}
IN_MEMORY_METASTORE = "jdbc:derby:memory:metastore;create=true"


def plugin_path(name):
    folder = "test-plugins" if name == "conformance" else "plugins"
    return ROOT / "target" / folder / f"{name}.wasm"


@dataclass
class Jar:
    path: Path
    statements: list[str]
    """What `wasm-udf jar` printed, without the semicolons."""


def make_jar(name, path, *options):
    command = [ROOT / "target/debug/wasm-udf", "jar", plugin_path(name), "-o", path, *options]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return Jar(path, [line.removesuffix(";") for line in printed.splitlines()])


def wait_until(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return result


def spark_submit(folder, *arguments):
    """Runs a job to its end, and gives what it printed."""
    # A local cluster's workers write under SPARK_HOME.
    home = folder / "spark"
    home.mkdir()
    for part in ["bin", "jars", "python"]:
        (home / part).symlink_to(PYSPARK / part)
    variables = {**os.environ, **SPARK_VARIABLES, "SPARK_HOME": str(home)}
    job = subprocess.Popen(
        [home / "bin/spark-submit", *arguments],
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        printed, _ = job.communicate(timeout=900)
    finally:
        job.terminate()
    assert job.returncode == 0, printed
    return printed


class HiveError(Exception):
    pass


class Hive:
    """Hive's own SQL engine in one JVM. Its MapReduce jobs run there too, and it opens no port."""

    def __init__(self, folder):
        settings = {
            "javax.jdo.option.ConnectionURL": IN_MEMORY_METASTORE,
            "datanucleus.schema.autoCreateAll": "true",
            "datanucleus.connectionPoolingType": "None",
            "hive.metastore.schema.verification": "false",
            "hive.metastore.warehouse.dir": folder / "warehouse",
            "hive.cbo.enable": "false",
            "hive.stats.autogather": "false",
            "hive.exec.scratchdir": folder / "scratch",
            "hive.exec.local.scratchdir": folder / "local",
            "hive.downloaded.resources.dir": folder / "resources",
            "hive.exec.submit.local.task.via.child": "false",
            "hive.exec.counters.pull.interval": "50",
            "hive.jar.path": next(PYSPARK.glob("jars/hive-exec-*.jar")),
            "hadoop.tmp.dir": folder / "hadoop",
            "mapreduce.jobtracker.staging.root.dir": folder / "staging",
            "mapreduce.task.io.sort.mb": "4",
        }
        opened = ["java.net", "java.lang", "java.util", "java.util.concurrent.atomic"]
        self.process = subprocess.Popen(
            [
                "java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx1g",
                f"-Dlog4j2.configurationFile={HERE / 'conf/log4j2.properties'}",
                f"-Dcleaner.terms={folder / 'terms.txt'}",
                *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened),
                *["-cp", f"{TESTING_JAR}:{PYSPARK}/jars/*", "harness.HiveSession"],
                *(f"{key}={value}" for key, value in settings.items()),
            ],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def sql(self, statement):
        """The rows, each as a list of the fields that Hive prints."""
        print(" ".join(statement.split("\n")), file=self.process.stdin, flush=True)
        rows = []
        while (line := self.process.stdout.readline()).startswith("ROW "):
            rows.append(line[4:-1].split("\t"))
        if line != "OK\n":
            raise HiveError(line or "Hive's JVM has ended")
        return rows

    def close(self):
        self.process.kill()
        self.process.communicate()
