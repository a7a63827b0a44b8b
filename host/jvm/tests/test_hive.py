"""The drop-in jars in Hive's own SQL engine, all in one JVM."""

import itertools
import json
import subprocess

import pytest
from engines import PYSPARK, ROOT, TESTING_JAR, Hive, HiveError, make_jar, wait_until

BASELINES = ["Grace", "Strip", "CamelCase", "RepKey", "Cleaner"]
TABLE_NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hive")


@pytest.fixture(scope="module")
def hive(jars, folder):
    (folder / "terms.txt").write_text("darn\nheck\n")
    (folder / "keywords.txt").write_text("foo,bar\n")
    (folder / "lookup.txt").write_text("a=in the working folder, but never added\n")
    (folder / "added").mkdir()
    (folder / "added/pairs.txt").write_text("a=1\nb=2\n")
    hive = Hive(folder)
    try:
        for jar in jars.values():
            for statement in jar.statements:
                hive.sql(statement)
        for name in ["terms.txt", "keywords.txt", "added/pairs.txt"]:
            hive.sql(f"ADD FILE {folder / name}")
        hive.sql(f"ADD JAR {TESTING_JAR}")
        for name in BASELINES:
            hive.sql(f"CREATE TEMPORARY FUNCTION java_{name} AS 'baseline.{name}'")
        (folder / "numbers").mkdir()
        for part, values in enumerate([[1, 2, 3], [10]]):
            (folder / f"numbers/{part}").write_text("".join(f"{value}\n" for value in values))
        hive.sql(f"CREATE EXTERNAL TABLE numbers (n BIGINT) LOCATION '{folder / 'numbers'}'")
        yield hive
    finally:
        hive.close()


def evaluate(hive, folder, rows, *calls):
    """Each call's text for each row of text. `{0}` and `{1}` in a call stand for the columns."""
    name = f"t{next(TABLE_NUMBERS)}"
    (folder / name).mkdir()
    # In hex, and after an x, so that any text and NULL pass through Hive's files and output.
    fields = ([r"\N" if v is None else "x" + str(v).encode().hex() for v in row] for row in rows)
    (folder / name / "rows").write_text("".join("\x01".join(row) + "\n" for row in fields))
    hive.sql(f"CREATE EXTERNAL TABLE {name} (a STRING, b STRING) LOCATION '{folder / name}'")
    columns = [f"IF({c} = 'x', '', decode(unhex(substr({c}, 2)), 'UTF-8'))" for c in "ab"]
    selected = ", ".join(f"hex(CAST({call.format(*columns)} AS STRING))" for call in calls)
    return [
        [None if field == "NULL" else bytes.fromhex(field).decode() for field in row]
        for row in hive.sql(f"SELECT {selected} FROM {name}")
    ]


@pytest.mark.parametrize(
    ("file", "count", "function", "baseline", "arguments"),
    [
        ("examples/grace/cases/grace.jsonl", 1, "grace", "Grace", "CAST({0} AS INT)"),
        ("guest-udfs/text/cases/strip.jsonl", 1, "strip", "Strip", "{0}"),
        ("guest-udfs/text/cases/strip.jsonl", 2, "strip", "Strip", "{0}, {1}"),
        ("guest-udfs/text/cases/camel_case.jsonl", 1, "camel_case", "CamelCase", "{0}"),
    ],
)
def test_cases_agree_with_the_java_classes(
    hive, folder, file, count, function, baseline, arguments
):
    cases = [json.loads(line) for line in (ROOT / file).read_text().split("\n") if line]
    cases = [case for case in cases if len(case["args"]) == count and "expect" in case]
    if function == "grace":
        # The Java class fails on NULL.
        cases = [case for case in cases if case["args"] != [None]]
    assert len(cases) > 10
    calls = f"{function}({arguments})", f"java_{baseline}({arguments})"
    expected = [None if case["expect"] is None else str(case["expect"]) for case in cases]
    results = evaluate(hive, folder, [case["args"] for case in cases], *calls)
    assert results == [[value, value] for value in expected]


def test_rep_key_agrees_with_the_java_class(hive, folder):
    expected = {
        "food ok,7, barn": "food ok,7, barn$[1, 3]$[d ok, 7, n]$2",
        "a, b": "a, b$[]$[a, b]$0",
        "foofoo,,Foo bar": "foofoo,,Foo bar$[1, 3]$[, , Foo]$3",
        None: None,
    }
    calls = "rep_key({0}, 'keywords.txt')", "java_RepKey({0}, 'keywords.txt')"
    results = evaluate(hive, folder, [[line] for line in expected], *calls)
    assert results == [[value, value] for value in expected.values()]


def test_cleaner_agrees_with_the_java_class_on_whole_words(hive, folder):
    rows = [["fix this darn thing"], ["HECK, Darn!"], ["é"], [None], ["darning"]]
    calls = "cleaner({0})", "cleaner({0}, './terms.txt')", "java_Cleaner({0})"
    assert evaluate(hive, folder, rows, *calls) == [
        *([value] * 3 for value in ["fix this **** thing", "****, ****!", "é", None]),
        ["darning", "darning", "****ing"],
    ]


def test_an_existing_script_names_the_old_class(hive, jars):
    statement = "CREATE TEMPORARY FUNCTION grace AS 'com.sushil.Give1OR2GraceMarks'"
    assert jars["grace"].statements == [f"ADD JAR {jars['grace'].path}", statement]
    assert hive.sql("SELECT grace(31), grace(NULL)") == [["33", "NULL"]]


def test_a_jar_with_a_prefix(hive, tmp_path):
    for statement in make_jar("grace", tmp_path / "my-grace.jar", "--prefix", "my").statements:
        hive.sql(statement)
    assert hive.sql("SELECT my_grace(32)") == [["33"]]


def test_describe_shows_the_plugins_documentation(hive):
    lines = [row[0] for row in hive.sql("DESCRIBE FUNCTION EXTENDED cf_add")]
    assert lines[0] == "cf_add(a, b) adds two integers."
    assert "The sum wraps around, so cf_add never fails." in lines


@pytest.mark.parametrize(
    "value",
    [
        "true",
        "CAST(n AS TINYINT)",
        "CAST(-n AS SMALLINT)",
        "CAST(n / 4 AS FLOAT)",
        "CAST(-n * 1234567890123456789012.5BD AS DECIMAL(38, 10))",
        "CAST(concat('é', n) AS VARCHAR(5))",
        "CAST(CAST(n AS STRING) AS BINARY)",
        "CAST(concat('100', n % 10, '-02-03') AS DATE)",
        "CAST(concat('9999-12-31 23:59:59.00000', n % 10) AS TIMESTAMP)",
        "array(n, NULL)",
        "array(named_struct('a', IF(n = 2, NULL, n), 'b', map('k', array(n))))",
    ],
)
def test_types_make_a_round_trip(hive, value):
    rows = hive.sql(f"SELECT {value}, cf_identity({value}) FROM numbers")
    assert len(rows) == 4
    assert all(given == returned != "NULL" for given, returned in rows)


def test_a_table_function(hive):
    query = (
        "SELECT a, b FROM numbers LATERAL VIEW cf_pairs(concat('x y ', n)) v AS a, b WHERE n = 3"
    )
    assert hive.sql(query) == [["x", "y"], ["3", "NULL"]]
    assert hive.sql("SELECT cf_range(0, 5000)") == [[str(value)] for value in range(5000)]


def test_aggregates_merge_partial_states_in_mapreduce(hive):
    # One map task for each file.
    hive.sql("SET hive.input.format=org.apache.hadoop.hive.ql.io.HiveInputFormat")
    query = """SELECT cf_mean(n), cf_count_above(n, 1 + 1), sum(cf_lookup('b', 'pairs.txt')),
        cf_count_listed(concat('a=', n), 'pairs.txt') FROM numbers"""
    assert hive.sql(query) == [["4.0", "2", "8.0", "1"]]
    # One task gets no rows, and the other one real row of NULL.
    query = "SELECT cf_count(IF(n > 0, NULL, n)), cf_mean(IF(n > 0, NULL, n)) FROM numbers"
    assert hive.sql(f"{query} WHERE n = 10") == [["1", "NULL"]]


def test_a_running_window_keeps_its_state(hive):
    rows = hive.sql("SELECT n, cf_mean(n) OVER (ORDER BY n) FROM numbers")
    assert [mean for _, mean in rows] == ["1.0", "1.5", "2.0", "4.0"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("cf_fail(-n)", "cf_fail.*-1 is negative"),
        ("cf_panic(-n)", "cannot bear -1"),
        ("cf_recurse(-n)", "cf_recurse.*stack"),
        ("cf_add(array(n))", r"cf_add\(a bigint, b bigint\)"),
        ("cf_scale(n, n)", "constant"),
        ("cf_fixed_lookup('a')", "`lookup.txt` has not been added"),
        ("cf_time('10:00:00')", "a time of day"),
        ("cf_timestamp(CAST('2020-01-01 00:00:00.000000001' AS TIMESTAMP))", "microseconds"),
    ],
)
def test_a_failure_names_its_cause_and_the_next_query_works(hive, call, message):
    with pytest.raises(HiveError, match=message):
        hive.sql(f"SELECT {call} FROM numbers")
    assert hive.sql("SELECT cf_add(1, 2)") == [["3"]]


def test_case_keeps_rows_from_the_plugin(hive):
    query = (
        "SELECT CASE WHEN n > 2 THEN cf_fail(n - 3) WHEN n < 0 THEN cf_fail(-1) END FROM numbers"
    )
    assert hive.sql(query) == [["NULL"], ["NULL"], ["0"], ["7"]]


def test_settings(hive):
    hive.sql("SET wasm_udf.null_on_error=true")
    hive.sql("SET wasm_udf.timeout=2")
    try:
        assert hive.sql("SELECT cf_fail(n - 3) FROM numbers") == [["NULL"], ["NULL"], ["0"], ["7"]]
        with pytest.raises(HiveError, match="timeout"):
            hive.sql("SELECT cf_loop(-n) FROM numbers")
    finally:
        hive.sql("SET wasm_udf.null_on_error=false")
        hive.sql("SET wasm_udf.timeout=30")


def test_an_instance_serves_one_query_and_is_then_freed(hive):
    for _ in range(2):
        assert hive.sql("SELECT cf_counter(n) FROM numbers WHERE n = 1") == [["1"]]
    count = "SELECT reflect('wasmudf.Watchdog', 'openBindings')"
    wait_until(lambda: hive.sql(count) == [["0"]], "the bindings to be freed")


def test_a_platform_that_the_jar_lacks_is_named(jars):
    classes = f"{TESTING_JAR}:{jars['grace'].path}:{PYSPARK}/jars/*"
    command = ["java", "-Dos.arch=riscv64", "-cp", classes, "harness.Initialize"]
    ended = subprocess.run([*command, "com.sushil.Give1OR2GraceMarks"], capture_output=True)
    assert b"no wasm-udf library for linux-riscv64" in ended.stderr
    assert b"--native linux-riscv64=" in ended.stderr
