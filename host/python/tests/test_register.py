"""`register` for DuckDB and DataFusion. The conformance suite has the queries."""

import duckdb
import pyarrow as pa
import pytest
import wasm_udf
from datafusion import SessionConfig, SessionContext

UNSIGNED = {"allow_unsigned_extensions": True}


def test_a_connection_that_refuses_unsigned_extensions_is_told_what_to_pass(cf):
    with pytest.raises(wasm_udf.EngineError, match='config={"allow_unsigned_extensions": True}'):
        cf.register(duckdb.connect())


def test_registering_twice_is_harmless(cf):
    for engine in (duckdb.connect(config=UNSIGNED), SessionContext()):
        assert cf.register(engine) == cf.register(engine)


def test_a_clash_is_typed_and_spares_an_open_transaction():
    connection = duckdb.connect(config=UNSIGNED)
    connection.execute("CREATE MACRO grace(x) AS x; BEGIN; CREATE TABLE kept AS SELECT 1")
    with pytest.raises(wasm_udf.NameClashError, match="prefix"):
        wasm_udf.bundled("grace").register(connection)
    assert connection.execute("COMMIT; FROM kept").fetchall() == [(1,)]


def test_lateral_calls_work_in_a_database_file(cf, tmp_path):
    with duckdb.connect(tmp_path / "file.duckdb", config=UNSIGNED) as connection:
        cf.register(connection)
        query = "SELECT word FROM (SELECT 'a b' AS line) t, cf_words(t.line) ORDER BY word"
        assert connection.execute(query).fetchall() == [("a",), ("b",)]


def test_an_unknown_engine_is_refused(cf):
    with pytest.raises(wasm_udf.ArgumentError, match="DuckDB connection"):
        cf.register(object())


def test_datafusion_gets_a_name_for_each_number_of_arguments(cf):
    context = SessionContext()
    cf.register(context)
    query = "SELECT cf_pad('a') AS a, cf_pad_2('a', 2) AS b, cf_pad_3('a', 2, '-') AS c"
    assert context.sql(query).to_pylist() == [{"a": "a****", "b": "a*", "c": "a-"}]


def test_datafusion_udf_takes_types_and_constants(cf):
    context = SessionContext()
    context.register_udf(cf.cf_overload.datafusion_udf(pa.int32()))
    context.register_udaf(cf.cf_count_above.datafusion_udf(pa.int64(), 2, name="above"))
    context.from_pydict({"n": [1, 5]}, "t")
    assert context.sql("SELECT cf_overload(1::INT) AS a").to_pydict() == {"a": ["int32"]}
    assert context.sql("SELECT above(n) AS a FROM t").to_pydict() == {"a": [1]}
    assert context.sql("SELECT above(n) AS a FROM t WHERE n > 9").to_pydict() == {"a": [0]}


def test_a_datafusion_aggregate_merges_many_batches_and_partitions(cf):
    context = SessionContext(SessionConfig().with_target_partitions(4))
    cf.register(context)
    batch = pa.record_batch({"k": [0, 1, 1], "n": [5.0, 1.0, 9.0]})
    context.register_record_batches("t", [[batch] * 40, [batch], [batch[:0]]])
    query = "SELECT cf_count_above(n, 2) AS a, cf_mean(n) AS b FROM t GROUP BY k"
    assert context.sql(query).to_pydict() == {"a": [41, 41], "b": [5.0, 5.0]}


def test_datafusion_drops_no_fraction_deep_in_a_list(cf):
    context = SessionContext()
    cf.register(context)
    person = "named_struct('name', 'a', 'age', {})"
    team = f"[named_struct('people', [{person}], 'scores', map(['a'], [[1.5]]))]"
    (row,) = context.sql(f"SELECT cf_deep({team.format(31)}) AS r").to_pylist()
    assert row["r"] == [{"people": [{"name": "a", "age": 31}], "scores": [("a", [1.5])]}]
    with pytest.raises(Exception, match=r"31\.9"):
        context.sql(f"SELECT cf_deep({team.format(31.9)})").collect()
