"""DataFusion's Python package, through `register`."""

import datafusion
import pyarrow as pa

from .calls import load
from .sql import SqlDriver


class Driver(SqlDriver):
    name = "DataFusion (Python)"

    def __init__(self):
        self.context = datafusion.SessionContext()

    def load(self, plugin, *, prefix=None, **options):
        load(plugin, **options).register(self.context, prefix=prefix)

    def query(self, sql, table):
        self.context.deregister_table("t")
        batches = table.to_batches(8192) or [pa.RecordBatch.from_pylist([], table.schema)]
        self.context.register_record_batches("t", [batches])
        return self.context.sql(sql).to_arrow_table()

    def lateral(self, call, columns):
        rows = f"(SELECT id, unnest({call}) AS c0 FROM t)"
        if len(columns) == 1:
            return rows
        return f"(SELECT id, unnest(c0) FROM {rows}) AS u(id, {', '.join(columns)})"
