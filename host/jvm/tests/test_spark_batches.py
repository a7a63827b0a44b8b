"""The batch path, beyond the conformance suite: plans, guards, and Spark's own features."""

import re

import pytest
import wasm_udf
from engines import plugin_path
from pyspark.errors import AnalysisException

ROWS = 10_000


@pytest.fixture(scope="module")
def spark(application, tmp_path_factory):
    spark = application.newSession()
    wasm_udf.load(plugin_path("conformance"), files={"lookup.txt": b"a=1"}).register(spark)
    folder = str(tmp_path_factory.mktemp("parquet") / "t")
    table = spark.range(ROWS, numPartitions=2).selectExpr(
        "id",
        "IF(id % 7 = 0, NULL, id % 5 - 2) AS n",
        "IF(id % 11 = 0, NULL, concat(' é', id % 100, ' ')) AS s",
        "IF(id % 3 = 0, NULL, array(struct(id, map(id, array(1.5, NULL)) AS b))) AS deep",
        "id % 2 AS part",
    )
    table.write.partitionBy("part").parquet(folder)
    table.createTempView("in_rows")
    spark.read.parquet(folder).createTempView("in_columns")
    return spark


def rows(spark, query):
    return [tuple(row) for row in spark.sql(query).collect()]


def plan(spark, query):
    return spark.sql(query)._jdf.queryExecution().executedPlan().toString()


def assert_all_batched(spark, query):
    lines = plan(spark, query).splitlines()
    assert any("EvalPlugins" in line for line in lines)
    # A call has a numbered column among its arguments; a column's name only looks like a call.
    calls = [line for line in lines if re.search(r"cf_fail\([^)]*#", line)]
    assert all("EvalPlugins" in line for line in calls)


# `{f}` fails on a negative number, so each of these works only if Spark's order is kept.
GUARDED = [
    "CASE WHEN n < 0 THEN -1 WHEN {f}(n) = 1 THEN {f}(n - 1) WHEN n = 2 THEN 7 ELSE {f}(-n) END",
    "IF(n >= 0, IF({f}(n) > 1, {f}(n - 2), 8), {f}(-n))",
    "n >= 0 AND {f}(n) = 1",
    "n < 0 OR {f}(n) = 1",
    "coalesce(IF(n < 0, 5, NULL), {f}({f}(n) + 1))",
    "IF(n > 0, {f}(4 DIV n), NULL)",
]


@pytest.mark.parametrize("table", ["in_rows", "in_columns"])
def test_excluded_rows_never_reach_the_plugin(spark, table):
    query = f"SELECT id, {', '.join(GUARDED)} FROM {table}"
    assert_all_batched(spark, query.format(f="cf_fail"))
    assert sorted(rows(spark, query.format(f="cf_fail"))) == sorted(
        rows(spark, query.format(f="abs"))
    )


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM in_columns WHERE {f}(n) = 1 AND n >= 0",
        "SELECT sum({f}(n)) FILTER (WHERE n >= 0), max({f}(id)) FROM in_columns",
        "SELECT {f}(id % 3), count(*) FROM in_columns GROUP BY {f}(id % 3)",
        "SELECT sum(v) FROM in_rows LATERAL VIEW explode(array({f}(id), n)) e AS v",
        "SELECT sum({f}(id + (SELECT max({f}(id)) FROM range(5)))) FROM in_columns",
        "SELECT count(*) FROM range(9) o WHERE EXISTS "
        "(FROM in_rows i SELECT 1 WHERE {f}(i.id + 4) = 6 AND i.n = o.id)",
    ],
)
def test_calls_are_batched_in_each_kind_of_operator(spark, query):
    assert_all_batched(spark, query.format(f="cf_fail"))
    assert sorted(rows(spark, query.format(f="cf_fail"))) == sorted(
        rows(spark, query.format(f="abs"))
    )


@pytest.mark.parametrize(
    "query",
    [
        "SELECT transform(array(id, 1), x -> {f}(x) + 1) FROM range(5)",
        "SELECT count(*) FROM range(9) a JOIN range(9) b ON {f}(a.id + b.id) = 4",
        "SELECT id FROM range(5) ORDER BY {f}(9 - id)",
        "SELECT {f}(sum(id)) FROM range(5)",
        "SELECT {f}(x) FROM VALUES (1), (2) v(x)",
        "SELECT {f}(2 - id) FROM range(0, 9, 1, 1) LIMIT 3",
        "SELECT max(v) FROM (SELECT IF(rand() < 0.5 AND n >= 0, {f}(n), 0) AS v FROM in_rows)",
        "SELECT count(DISTINCT file), sum(v) FROM "
        "(SELECT input_file_name() AS file, {f}(id) AS v FROM in_columns)",
    ],
)
def test_calls_that_cannot_be_batched_still_work(spark, query):
    assert rows(spark, query.format(f="cf_fail")) == rows(spark, query.format(f="abs"))


def test_a_scan_still_prunes_and_stays_columnar(spark):
    text = plan(spark, "SELECT cf_trim(s) FROM in_columns WHERE part = 1")
    assert "ReadSchema: struct<s:string>" in text
    assert text.index("ColumnarToRow") < text.index("EvalPlugins")
    text = plan(spark, "SELECT id FROM in_columns WHERE cf_trim(s) = 'x' AND part = 1")
    assert "PartitionFilters: [isnotnull(part" in text


@pytest.mark.parametrize("table", ["in_rows", "in_columns"])
def test_nested_values_and_skipped_rows(spark, table):
    value = "to_json(named_struct('a', {0}(deep), 'b', IF(n > 0, {0}(deep[0]), NULL), 's', {1}(s)))"
    ours, sparks = value.format("cf_identity", "cf_trim"), value.format("", "trim")
    query = f"SELECT count(*) FROM {table} WHERE {ours} = {sparks}"
    assert rows(spark, query) == [(ROWS,)]


def test_aggregates_have_a_partial_step_and_sit_beside_sparks(spark):
    # Past 128 groups, Spark changes from hashing to sorting.
    for key in ["part", "id % 1000"]:
        query = f"""SELECT cf_mean(id), avg(id),
            sort_array(cf_collect(s)), sort_array(collect_list(s))
            FROM in_columns GROUP BY {key}"""
        results = rows(spark, query)
        assert len(results) > 1
        assert all(row[0] == row[1] and row[2] == row[3] for row in results)
    assert "partial_cf_mean" in plan(spark, query)


def test_an_aggregate_sees_its_rows_in_order(spark):
    joined = rows(spark, f"SELECT cf_join(string(id)) FROM range(0, {3 * ROWS}, 1, 1)")
    assert joined == [(",".join(map(str, range(3 * ROWS))),)]


def test_a_correlated_aggregate_of_no_rows_gives_a_fresh_states_result(spark):
    query = """SELECT (SELECT cf_count(i.id) FROM range(2) i WHERE i.id = o.id)
        FROM range(3) o ORDER BY id"""
    assert rows(spark, query) == [(1,), (1,), (0,)]


def test_table_functions_stream_and_take_every_syntax(spark):
    assert rows(spark, "SELECT * FROM cf_endless(7) LIMIT 2") == [(7,), (8,)]
    assert rows(spark, "SELECT sum(value) FROM cf_range(0, 5000)") == [(sum(range(5000)),)]
    assert rows(spark, "SELECT cf_words('a b')") == [("a",), ("b",)]
    query = "SELECT id, v FROM range(2) LATERAL VIEW OUTER cf_range(0, id) r AS v"
    assert rows(spark, query) == [(0, None), (1, 0)]


def test_a_cached_result_is_found_again(spark):
    query = "SELECT cf_add(id, 1) FROM range(5)"
    spark.sql(query).cache()
    try:
        assert "InMemoryTableScan" in plan(spark, query)
        assert rows(spark, query) == [(value,) for value in range(1, 6)]
    finally:
        spark.catalog.clearCache()


def test_a_stream_keeps_its_aggregate_between_runs(spark, tmp_path):
    totals = []
    source = tmp_path / "source"
    (source / "none").mkdir(parents=True)
    stream = spark.readStream.schema("id BIGINT").parquet(f"{source}/*")
    for values in [range(1, 4), range(10, 11)]:
        spark.range(values.start, values.stop).write.parquet(f"{source}/{values.start}")
        writer = stream.selectExpr(
            "cf_mean(id * int(cf_fixed_lookup(chr(97 + id - id))))"
        ).writeStream
        writer.outputMode("complete").format("memory").queryName("means").trigger(availableNow=True)
        writer.start(checkpointLocation=str(tmp_path / "checkpoint")).awaitTermination()
        totals += rows(spark, "SELECT * FROM means")
    assert totals == [(2.0,), (4.0,)]


def test_a_call_worked_out_on_the_driver_starts_afresh_in_each_query(spark):
    counted = spark.sql("SELECT cf_counter(x) AS n FROM VALUES (0), (0) v(x)")
    for _ in range(2):
        assert [row.n for row in counted.select("n").collect()] == [1, 2]


def test_batches_of_rows_shrink_when_results_are_large(spark):
    query = "SELECT sum(octet_length(cf_repeat('x', 500000 + id % 2))) FROM range(0, 400, 1, 1)"
    assert rows(spark, query) == [(200_000_200,)]


def test_text_that_is_not_utf8_is_refused(spark):
    with pytest.raises(Exception, match="cf_trim.*not UTF-8"):
        rows(spark, "SELECT cf_trim(string(unhex(concat('f', id)))) FROM range(1)")


def test_wrong_arguments_are_an_analysis_error(spark):
    with pytest.raises(AnalysisException, match=r"cf_add\(a bigint, b bigint\)"):
        spark.sql("SELECT cf_add(1)")


def test_two_plugins_keep_their_own_files_of_one_name(spark):
    other = wasm_udf.load(plugin_path("conformance"), files={"lookup.txt": b"a=2"})
    assert "other_cf_add" in other.register(spark, prefix="other")
    query = """SELECT cf_fixed_lookup(k), other_cf_fixed_lookup(k)
        FROM (SELECT chr(97 + id) AS k FROM range(1))"""
    assert rows(spark, query) == [("1", "2")]


def test_a_clash_registers_nothing_and_registering_twice_is_harmless(spark):
    text = wasm_udf.load(plugin_path("text"))
    spark.sql("CREATE TEMPORARY FUNCTION strip(x INT) RETURNS INT RETURN x")
    with pytest.raises(wasm_udf.NameClashError, match="`strip`.*`prefix`"):
        text.register(spark)
    assert not spark.catalog.functionExists("camel_case")
    assert text.register(spark, prefix="t") == text.register(spark, prefix="t")
    described = spark.sql("DESCRIBE FUNCTION t_camel_case").collect()
    assert "t_camel_case(" in str(described)


def test_java_code_registers_the_sessions_jars(application, jars):
    spark = application.newSession()
    spark.sql(jars["grace"].statements[0])
    registrar = (
        spark._jsparkSession.sharedState().jarClassLoader().loadClass("wasmudf.spark.WasmUdf")
    )
    [register] = [each for each in registrar.getDeclaredMethods() if "public static" in str(each)]
    arguments = spark.sparkContext._gateway.new_array(spark._jvm.java.lang.Object, 1)
    arguments[0] = spark._jsparkSession
    assert "grace" in register.invoke(None, arguments)
    assert rows(spark, "SELECT grace(id) FROM range(30, 32)") == [(30,), (33,)]
