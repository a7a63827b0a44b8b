"""DuckDB, with the extension."""

import duckdb

from .calls import load
from .sql import SqlDriver


class Driver(SqlDriver):
    name = "DuckDB"

    def __init__(self):
        self.connection = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 4})

    def load(self, plugin, *, prefix=None, **options):
        load(plugin, **options).register(self.connection, prefix=prefix)

    def query(self, sql, table):
        self.connection.register("t", table)
        return self.connection.sql(sql).to_arrow_table()

    def close(self):
        self.connection.close()
