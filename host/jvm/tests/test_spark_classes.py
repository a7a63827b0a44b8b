"""The drop-in jars on Spark, which calls their Hive classes a row at a time."""

import pytest
from engines import make_jar


@pytest.fixture(scope="module")
def spark(application, jars, tmp_path_factory):
    spark = application.newSession()
    for jar in jars.values():
        for statement in jar.statements:
            spark.sql(statement)
    folder = tmp_path_factory.mktemp("files")
    for name, content in {"terms.txt": "darn\n", "words.txt": "foo,bar\n2\n"}.items():
        (folder / name).write_text(content)
        spark.sql(f"ADD FILE {folder / name}")
    spark.range(1, 5, numPartitions=2).createTempView("t")
    return spark


def rows(spark, query):
    return [tuple(row) for row in spark.sql(query).collect()]


def test_the_five_first_functions(spark):
    query = """SELECT grace(id + 30), strip(concat(' a', id, ' ')),
        camel_case(concat('thé vert', id)), rep_key(concat('food,', id), 'words.txt'),
        cleaner(concat('darn ', id)) FROM t WHERE id = 1"""
    assert rows(spark, query) == [(33, "a1", "théVert1", "food,1$[1]$[d, 1]$1", "**** 1")]


def test_an_aggregate_has_a_partial_step(spark):
    query = """SELECT cf_mean(id), cf_count_above(id, -1 + 3),
        cf_count_listed(string(id), 'words.txt') FROM t"""
    assert rows(spark, query) == [(2.5, 2, 1)]
    assert "partial_" in rows(spark, f"EXPLAIN {query}")[0][0]
    assert rows(spark, "SELECT cf_count(id), cf_mean(id) FROM t WHERE id % 9 = 8") == [(0, None)]


def test_a_table_function(spark):
    query = "SELECT a, b FROM t LATERAL VIEW cf_pairs(concat('x y ', id)) v AS a, b WHERE id = 3"
    assert rows(spark, query) == [("x", "y"), ("3", None)]


def test_types_make_a_round_trip(spark):
    value = """named_struct('list', array(id, NULL), 'map', map(id, CAST(id AS DECIMAL(30, 2))),
        'old', timestamp_micros(id - 40000000000000000),
        'day', date_from_unix_date(int(id) - 400000),
        'bytes', binary(string(id)), 'absent', IF(id = 2, NULL, struct(id)))"""
    query = f"SELECT to_json({value}), to_json(cf_identity({value})) FROM t"
    results = rows(spark, query)
    assert len(results) == 4
    assert all(given == returned for given, returned in results)


def test_a_failure_has_the_guests_message_unless_its_row_is_excluded(spark):
    with pytest.raises(Exception, match="cf_fail.*is negative"):
        rows(spark, "SELECT cf_fail(id - 2) FROM t")
    query = "SELECT CASE WHEN id > 3 THEN cf_fail(id - 3) WHEN id > 9 THEN cf_fail(-1) END FROM t"
    assert rows(spark, query) == [(None,), (None,), (None,), (1,)]


def test_a_setting_reaches_the_tasks(spark):
    spark.conf.set("spark.wasm_udf.null_on_error", "true")
    try:
        assert rows(spark, "SELECT cf_fail(id - 3) FROM t") == [(None,), (None,), (0,), (1,)]
    finally:
        spark.conf.unset("spark.wasm_udf.null_on_error")


def test_bindings_end_with_their_tasks(spark):
    assert rows(spark, "SELECT max(n) FROM (SELECT cf_counter(id) AS n FROM t)") == [(2,)]
    assert rows(spark, "SELECT reflect('wasmudf.Watchdog', 'openBindings') FROM range(1)") == [
        ("0",)
    ]


def test_a_jar_with_an_odd_path_and_a_prefix(spark, tmp_path):
    for statement in make_jar("grace", tmp_path / "a b;c.jar", "--prefix", "my").statements:
        spark.sql(statement)
    assert rows(spark, "SELECT my_grace(id + 28) FROM t") == [(29,), (30,), (33,), (33,)]
