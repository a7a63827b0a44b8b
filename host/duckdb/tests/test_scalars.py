from decimal import Decimal

import pytest


@pytest.mark.parametrize(
    "call",
    [
        "cf_int32(1.5)",
        "cf_int32('1.5')",
        "cf_int64(1.5::DOUBLE)",
        "cf_decimal(1.005)",
        "cf_decimal('1.005')",
        "cf_list([1.5])",
        "cf_map(MAP {'a': 1.5})",
        "cf_struct({name: 'a', age: 1.5})",
        "cf_sum_of(1, 2, 3, 4, 5, '1.5')",
        "cf_mean('1.5x')",
        "cf_checked_sum(1.5)",
    ],
)
def test_duckdb_never_rounds_an_argument(db, call):
    assert "does not convert exactly" in db.error(f"SELECT {call}")


def test_the_runtime_chooses_the_overload(db):
    arguments = ["1::TINYINT", "1::UINTEGER", "1.5", "'1'", "'a'::ENUM('a')"]
    calls = ", ".join(f"cf_overload({argument})" for argument in arguments)
    assert db.rows(f"SELECT {calls}") == [("int32", "int64", "float64", "text", "text")]


def test_the_result_is_that_of_the_runtimes_overload(empty):
    empty.load("duckdb_edges", "prefix := 'e'")
    arguments = ["2", "2::TINYINT", "2::BIGINT", "2::FLOAT", "1.25", "'2'", "NULL"]
    (results,) = empty.rows("SELECT " + ", ".join(f"e_twice({value})" for value in arguments))
    assert list(map(repr, results)) == ["4", "4", "4", "4.0", "2.5", "'22'", "None"]


@pytest.mark.parametrize("arguments", ["", "1", "1, 2, 3", "1, 2, 3, 4", "[1], 2"])
def test_a_wrong_call_lists_the_signatures_before_any_row(db, arguments):
    message = db.error(f"SELECT cf_add({arguments}) FROM range(0)")
    assert "cf_add(a bigint, b bigint) -> bigint" in message


def test_a_named_argument_is_not_taken_for_the_next_one(db):
    db.error("SELECT cf_pad('a', fill := '3')")


@pytest.mark.parametrize(
    ("call", "value", "data_type"),
    [
        ("cf_identity(1::UTINYINT)", 1, "UTINYINT"),
        ("cf_identity(['a', NULL])", ["a", None], "VARCHAR[]"),
        ("cf_identity(1.25)", Decimal("1.25"), "DECIMAL(38,10)"),
        ("cf_first([2.5::FLOAT])", 2.5, "FLOAT"),
        ("cf_first([[1]])", [1], "INTEGER[]"),
        ("cf_first(array_value(7, 8))", 7, "INTEGER"),
        ("cf_greatest(1, 2::BIGINT)", 2, "BIGINT"),
        ("cf_greatest(NULL, 'a', 'c', 'b')", "c", "VARCHAR"),
        ("cf_greatest(1.5, 2.25)", Decimal("2.25"), "DECIMAL(38,10)"),
        (
            "cf_pair(true, 'a')",
            {"first": True, "second": "a"},
            'STRUCT("first" BOOLEAN, "second" VARCHAR)',
        ),
        ("cf_greatest(1, 2.5)", Decimal("2.5"), "DECIMAL(38,10)"),
        ("cf_collect('a')", ["a"], "VARCHAR[]"),
        ("cf_collect(1.25)", [Decimal("1.25")], "DECIMAL(38,10)[]"),
        ("cf_type_of({a: [MAP {1: 1.5}]})", "struct<a:array<map<int,decimal(2,1)>>>", "VARCHAR"),
    ],
)
def test_a_generic_result_follows_its_arguments(db, call, value, data_type):
    assert db.rows(f"SELECT result, typeof(result) FROM (SELECT {call} AS result)") == [
        (value, data_type)
    ]


def test_an_untyped_null_suits_a_generic_function(db):
    assert db.rows("SELECT cf_identity(NULL), cf_first([]), cf_collect(NULL)") == [(None, None, [])]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("cf_parse('1', 'int')", "only `initialize` knows its result type"),
        ("cf_identity({a: 1})", "cast the arguments"),
        ("cf_collect({a: 1})", "cast the arguments"),
        ("cf_greatest(1, 2, 3000000000)", "cast the arguments"),
        ("cf_identity(0.12345678901)", "must be decimal(38,10)"),
    ],
)
def test_a_result_that_duckdb_cannot_type_is_refused(db, call, message):
    assert message in db.error(f"SELECT {call}")


def test_constants_may_be_expressions_or_parameters(db):
    assert db.value("SELECT sum(cf_scale(i, 1 + ?)) FROM range(4) t(i)", 2) == 18
    assert "constant" in db.error("SELECT cf_scale(i, i) FROM range(0) t(i)")
    assert "Could not convert" in db.error("SELECT cf_scale(i, 'x'::INT) FROM range(0) t(i)")


@pytest.mark.parametrize(
    "call", ["cf_fail(-1)", "cf_add('x'::INT, i)", "cf_add(1.5, i)", "cf_fail(i - 9)"]
)
def test_a_row_that_case_excludes_cannot_fail(db, call):
    assert (
        db.value(f"SELECT sum(CASE WHEN i % 2 > 5 THEN {call} ELSE 1 END) FROM range(3) t(i)") == 3
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [("cf_panic", "cannot bear -1"), ("cf_recurse", "stack"), ("cf_fail", "-1 is negative")],
)
def test_a_fault_on_a_worker_thread_fails_only_its_query(db, call, message):
    assert message in db.error(f"SELECT sum({call}(if(i = 140000, -1, i))) FROM numbers")
    db.assert_same(f"{call}(n)", "n", "numbers")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT max(cf_counter(i)) FROM range(5) t(i)",
        "SELECT max(s) FROM (SELECT max(cf_counter(i)) OVER (ORDER BY i) AS s FROM range(5) t(i))",
        "SELECT list_max(list_transform(range(n), lambda i: cf_counter(i))) FROM range(5, 6) t(n)",
    ],
)
def test_a_prepared_statement_gets_fresh_instances(db, query):
    db.rows(f"PREPARE counting AS {query}")
    assert [db.value("EXECUTE counting") for _ in range(3)] == [5, 5, 5]


def test_threads_agree_on_the_time_and_a_prepared_statement_renews_it(db):
    db.rows("PREPARE timing AS SELECT DISTINCT epoch_us(cf_now()) FROM numbers")
    assert db.value("EXECUTE timing") < db.value("EXECUTE timing")


def test_a_volatile_function_runs_for_each_row(db):
    assert db.value("SELECT count(DISTINCT cf_random()) FROM few") == 3000


def test_an_index_cannot_keep_an_instance(empty):
    empty.load("grace")
    empty.rows("CREATE TABLE t AS SELECT 31 AS marks")
    empty.error("CREATE INDEX by_grace ON t (grace(marks))")


@pytest.mark.parametrize(
    "arguments", ["NULL, NULL, '007'", "1::FLOAT, 2::FLOAT, 16777217::DOUBLE, NULL"]
)
def test_a_bare_null_lets_no_result_be_parsed_or_rounded(empty, arguments):
    empty.load("collections")
    assert "cast the arguments" in empty.error(f"SELECT max_of({arguments})")
    assert empty.value("SELECT max_of(NULL, 7, NULL)") == 7


def test_a_prepared_statement_gets_the_files_of_its_execution(empty, tmp_path):
    terms = tmp_path / "list.txt"
    terms.write_text("darn")
    empty.load("keywords", "file_contents := {'terms.txt': encode('darn')}")
    empty.rows("CREATE TABLE t AS SELECT 'darn heck' AS x")
    empty.rows(f"PREPARE both_lists AS SELECT cleaner(x, '{terms}'), cleaner(x) FROM t")
    terms.write_text("heck")
    empty.load("keywords", "file_contents := {'terms.txt': encode('heck')}")
    assert empty.rows("EXECUTE both_lists") == [("darn ****", "darn ****")]
