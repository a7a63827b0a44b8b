import pytest

POSTS = "(VALUES (1, 'a b c'), (2, ''), (3, NULL), (4, 'd')) posts(id, word)"
WORDS = [(1, "a"), (1, "b"), (1, "c"), (4, "d")]


@pytest.fixture
def in_file(connect, tmp_path):
    database = connect(tmp_path / "data.duckdb")
    database.load("conformance")
    return database


def test_a_table_function_joins_laterally(db):
    assert db.rows(f"SELECT id, w.word FROM {POSTS}, cf_words(word) w ORDER BY ALL") == WORDS
    outer = f"SELECT id, p.* FROM {POSTS} LEFT JOIN LATERAL cf_pairs(word) p ON true ORDER BY ALL"
    assert db.rows(outer) == [
        (1, "a", "b"),
        (1, "c", None),
        (2, None, None),
        (3, None, None),
        (4, "d", None),
    ]


def test_many_rows_expand_in_parallel(db):
    ours = "SELECT count(*), sum(i * value) FROM numbers, cf_range(0, n % 4)"
    assert db.rows(ours) == db.rows("SELECT count(*), sum(i * v) FROM numbers, range(n % 4) t(v)")


@pytest.mark.parametrize("schema", ["", "system."])
def test_constants_give_named_columns(db, schema):
    assert db.rows(f"SELECT chunk FROM {schema}cf_chunks('abcde', 1 + 1)") == [
        ("ab",),
        ("cd",),
        ("e",),
    ]
    assert db.rows(f"SELECT position, item FROM {schema}cf_explode([7, NULL])") == [
        (0, 7),
        (1, None),
    ]
    assert db.rows(f"FROM {schema}cf_words(NULL)") == []
    assert db.value(f"SELECT sum(value) FROM {schema}cf_range(0, ?)", 5000) == 12_497_500
    assert "-1 is negative" in db.error(f"FROM {schema}cf_countdown(3000, 5000)")


def test_the_streamed_form_has_no_limit_of_rows_or_types(empty):
    empty.load("conformance", "memory := '16MiB'")
    for call in ["cf_endless(5)", "cf_explode([{a: 1}])"]:
        assert "FROM system.cf_" in empty.error(f"FROM {call} LIMIT 2")
    assert empty.rows("FROM system.cf_endless(5) LIMIT 2") == [(5,), (6,)]
    assert empty.rows("FROM system.cf_explode([{a: 1}])") == [(0, {"a": 1})]


def test_a_database_file_has_the_list_form_and_a_macro_on_request(in_file):
    assert (
        in_file.rows(f"SELECT id, w FROM {POSTS}, unnest(cf_words(word)) t(w) ORDER BY ALL")
        == WORDS
    )
    assert in_file.rows("FROM cf_endless(5) LIMIT 1") == [(5,)]
    in_file.rows(
        in_file.value("SELECT lateral_macro FROM wasm_udf_functions() WHERE name = 'cf_words'")
    )
    assert in_file.rows(f"SELECT id, w.word FROM {POSTS}, cf_words(word) w ORDER BY ALL") == WORDS


class TestEdges:
    @pytest.fixture
    def edges(self, empty):
        empty.load("duckdb_edges", "prefix := 'e'")
        return empty

    def test_a_plugins_names_stay_names(self, edges):
        edges.rows("CREATE TABLE kept AS SELECT 1 AS n")
        for call in ["kept, e_quoting(n)", "kept, system.e_quoting(1)"]:
            result = edges.connection.execute(f"FROM {call}")
            assert result.description[1][0] == 'x" FROM kept)); DROP TABLE kept; --'
            assert result.fetchall() == [(1, 1)]

    def test_optional_arguments(self, edges):
        for call in ["e_range(4)", "e_range(4, 1)", "system.e_range(4)"]:
            assert edges.value(f"SELECT count(*) FROM {call}") == 4
        for call in ["e_range(4, 2)", "e_range(4, step := 2)", "system.e_range(4, step := 2)"]:
            assert edges.rows(f"FROM {call}") == [(0,), (2,)]
        assert "give `step` too" in edges.error("FROM system.e_range(4, start := 2)")

    def test_repeated_arguments(self, edges):
        query = "SELECT e.* FROM range(5, 6) t(n), e_each(n, 1, n + 1) e ORDER BY ALL"
        assert edges.rows(query) == [(1,), (5,), (6,)]

    def test_a_column_without_a_name_is_refused(self, edges):
        for query in ["SELECT e_half_named()", "FROM e_half_named()", "FROM system.e_half_named()"]:
            assert "cannot hold the member name" in edges.error(query)

    def test_a_prepared_scan_gets_a_fresh_instance(self, edges):
        edges.rows("PREPARE scanning AS FROM system.e_calls_seen(0)")
        assert [edges.value("EXECUTE scanning") for _ in range(3)] == [1, 1, 1]
