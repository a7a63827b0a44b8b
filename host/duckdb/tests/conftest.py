from pathlib import Path

import duckdb
import pytest

TARGET = Path(__file__).resolve().parents[3] / "target"
EXTENSION = TARGET / "debug/wasm_udf.duckdb_extension"


class Database:
    """A connection with the extension loaded."""

    def __init__(self, path=":memory:", read_only=False, **config):
        config = {"allow_unsigned_extensions": True, "threads": 4, **config}
        self.connection = duckdb.connect(path, read_only=read_only, config=config)
        self.connection.load_extension(str(EXTENSION))

    @staticmethod
    def plugin(name):
        (path,) = TARGET.glob(f"*plugins/{name}.wasm")
        return path

    def load(self, name, options=""):
        options = f", {options}" if options else ""
        return self.rows(f"CALL wasm_udf_load(?{options})", str(self.plugin(name)))

    def rows(self, sql, *parameters):
        return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql, *parameters):
        ((value,),) = self.rows(sql, *parameters)
        return value

    def error(self, sql, *parameters):
        with pytest.raises(duckdb.Error) as caught:
            self.rows(sql, *parameters)
        assert self.value("SELECT 1") == 1, "the database must stay usable"
        return str(caught.value)

    def assert_same(self, ours, theirs, source):
        """Two expressions agree on every row of `source`."""
        rows, different = self.rows(
            f"""SELECT count(*), count(*) FILTER (a IS DISTINCT FROM b)
                FROM (SELECT {ours} AS a, {theirs} AS b FROM {source})"""
        )[0]
        assert rows > 0
        assert different == 0


@pytest.fixture
def connect():
    opened = []

    def connect(*arguments, **options):
        opened.append(Database(*arguments, **options))
        return opened[-1]

    yield connect
    for database in opened:
        database.connection.close()


@pytest.fixture
def empty(connect):
    """A new database with no plugin."""
    return connect()


@pytest.fixture(scope="session")
def db():
    """A shared database with the conformance plugin, and a table that several threads scan."""
    database = Database()
    database.load("conformance")
    database.rows("ATTACH ':memory:' AS small_groups (ROW_GROUP_SIZE 4096)")
    database.rows(
        """CREATE TABLE small_groups.numbers AS
           SELECT i, if(i % 11 = 0, NULL, (hash(i) % 1000)::BIGINT) AS n FROM range(150000) t(i);
           CREATE VIEW numbers AS FROM small_groups.numbers;
           CREATE TABLE few AS FROM numbers WHERE i < 3000"""
    )
    yield database
    database.connection.close()
