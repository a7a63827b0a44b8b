"""Values in the shapes that DuckDB's vectors take: sliced, repeated, reordered, partly NULL."""

import pytest

TEXT = "if(n % 7 = 0, NULL, repeat('é', n % 3) || repeat('x', n % 29))"
PERSON = f"if(n % 5 = 0, NULL, {{name: {TEXT}, age: n::INT}})"
LIST = "if(n % 13 = 0, NULL, [if(j = 2, NULL, j + i) FOR j IN range(n % 6)])"
TEAM = (
    f"{{people: [{PERSON}, NULL, {PERSON}][:n % 4], scores: MAP {{'a' || i: ({LIST})::DOUBLE[]}}}}"
)

SOURCES = {
    "scan": "few",
    "filtered": "few WHERE i % 3 = 1",
    "sorted": "(FROM few ORDER BY hash(i) LIMIT 2999)",
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("function", "value"),
    [
        ("cf_boolean", "n % 3 = 0"),
        ("cf_decimal", "(n - 500) * 0.25"),
        ("cf_wide_decimal", "((n - 500) * 10::HUGEINT ** 20)::DECIMAL(38, 10)"),
        ("cf_interval", "to_months(n::INT) - to_microseconds(i)"),
        ("cf_text", TEXT),
        ("cf_trim", TEXT),
        ("cf_binary", f"encode({TEXT})"),
        ("cf_list", LIST),
        ("cf_list", f"({LIST})[2:4]"),
        ("cf_map", "if(n % 2 = 0, NULL, MAP {'key ' || i: n, 'a much longer key': NULL})"),
        ("cf_struct", PERSON),
        ("cf_deep", f"[{TEAM}, NULL, {TEAM}][:n % 4]"),
    ],
)
def test_values_come_back_unchanged(db, function, value, source):
    db.assert_same(f"{function}(v)", "v", f"(SELECT {value} AS v FROM {SOURCES[source]})")


def test_rows_that_share_a_list_each_get_its_items(db):
    source = f"(SELECT {LIST} AS v FROM few WHERE i < 50 OFFSET 0), range(100)"
    db.assert_same("cf_list(v)", "v", source)


def test_a_list_may_be_longer_than_a_chunk(db):
    text = "array_to_string([j || ' is an item' FOR j IN range(i * 3000)], ',')"
    db.assert_same(
        "cf_split(v)", "string_split(v, ',')", f"(SELECT {text} AS v FROM range(1, 4) t(i))"
    )


def test_the_members_of_a_null_struct_are_null(db):
    people = "SELECT cf_struct(v) AS p FROM (VALUES (NULL), ({name: 'a', age: 1})) t(v)"
    assert db.rows(f"SELECT p.name, p.age FROM ({people})") == [(None, None), ("a", 1)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("cf_int64(n::HUGEINT)", "n"),
        ("cf_int64(n::UHUGEINT)", "n"),
        ("cf_float64(n::DECIMAL(4, 0))", "n"),
        (
            "cf_text(['a', 'a longer label'][n % 2 + 1]::ENUM('a', 'a longer label'))",
            "['a', 'a longer label'][n % 2 + 1]",
        ),
        ("cf_text(to_json({a: n}))", "to_json({a: n})::VARCHAR"),
        ("cf_list(if(i % 3 = 0, NULL, array_value(n, i)))", "if(i % 3 = 0, NULL, [n, i])"),
        ("cf_timestamp(make_timestamp(n * 1000000)::TIMESTAMP_S)", "make_timestamp(n * 1000000)"),
        ("cf_timestamp(make_timestamp_ns(n))", "make_timestamp_ns(n)"),
        ("cf_type_of((n, 'a'))", "'struct<col1:bigint,col2:text>'"),
    ],
)
def test_duckdbs_own_types_convert(db, ours, theirs):
    db.assert_same(ours, theirs, "few")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("cf_date('infinity'::DATE)", "no infinite date"),
        ("cf_timestamp('-infinity'::TIMESTAMP)", "no infinite date"),
        ("cf_interval(to_hours(3000000))", "292 years"),
        ("cf_interval('0.000000001 seconds')", "fraction of a microsecond"),
        ("cf_float64(170141183460469231731687303715884105727)", "38 digits"),
        ("cf_float64(340282366920938463463374607431768211455)", "38 digits"),
        ("cf_text(uuid())", "no type for DuckDB's UUID"),
        ("cf_type_of([1::VARIANT])", "no type for DuckDB's VARIANT"),
        ("cf_type_of(union_value(a := 1))", "no type for DuckDB's UNION"),
    ],
)
def test_a_value_that_would_change_is_refused(db, call, message):
    error = db.error(f"SELECT {call}")
    assert message in error
    assert f"conformance.{call.split('(')[0]}" in error


def test_a_result_beyond_duckdbs_memory_limit_does_not_end_the_process(connect):
    database = connect(memory_limit="20MB", threads=1, temp_directory="")
    database.load("conformance")
    assert (
        database.value("SELECT strlen(cf_repeat('x', i)) FROM range(40000000, 40000001) t(i)")
        == 40_000_000
    )
    assert (
        database.value("SELECT len(cf_range(0, i)) FROM range(4000000, 4000001) t(i)") == 4_000_000
    )
    query = "SELECT strlen(cf_join(repeat('x', 1000))) FROM range(40000) t(i) GROUP BY i % 1"
    assert "Out of Memory" in database.error(query)
