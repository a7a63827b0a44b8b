"""Jobs that go through spark-submit, with the jars and the extension."""

from engines import HERE, ROOT, TESTING_JAR, spark_submit

EXTENSION = ["--conf", "spark.sql.extensions=wasmudf.spark.Extension"]


def test_a_cluster_survives_faults_and_a_killed_executor(jars, tmp_path):
    (tmp_path / "terms.txt").write_text("darn\n")
    printed = spark_submit(
        tmp_path,
        *["--master", "local-cluster[2,1,1024]", *EXTENSION, "--files", "terms.txt"],
        *["--jars", f"{jars['text'].path},{jars['keywords'].path},{TESTING_JAR}"],
        HERE / "cluster_job.py",
    )
    assert printed.splitlines()[-2:] == [
        "[(0, 19999.0, None, 20000, '**** 0'), (1, 20000.0, 200000, 20000, '**** 1')]",
        "tasks at the gate: 2",
    ]


def test_the_example(jars, tmp_path):
    example, data = ROOT / "examples/spark", ROOT / "examples/data"
    printed = spark_submit(
        tmp_path,
        *["--master", "local[2]", *EXTENSION, "--files", data / "terms.txt"],
        *["--jars", f"{jars['text'].path},{jars['keywords'].path}"],
        *[example / "clean_comments.py", data / "comments.csv"],
    )
    assert printed.endswith((example / "expected.txt").read_text())
