"""Polars expressions. Its two engines must agree."""

import polars as pl
import pyarrow as pa
from model import Shape

from .calls import CallDriver, exploded

FOLDED = {
    "-1": -pl.lit(1),
    "1 + 1": pl.lit(1) + 1,
    "CAST(NULL AS INT)": pl.lit(None).cast(pl.Int32),
}


class Driver(CallDriver):
    name = "Polars"

    def run(self, case, table):
        query = self._query(case, pl.DataFrame(table).lazy()).select("r")
        results = []
        for engine in ("in-memory", "streaming"):
            results.append(pa.chunked_array(query.collect(engine=engine).to_series()))
        if not callable(case.expect):
            assert repr(results[0].to_pylist()) == repr(results[1].to_pylist())
        return exploded(results[0]) if case.shape is Shape.LATERAL else results[0]

    def _query(self, case, frame):
        def call(column=pl.col):
            arguments = self.arguments(case, column, lambda constant: FOLDED[constant.sql])
            return self.function(case).expr(*arguments)

        match case.shape:
            case Shape.SELECT | Shape.LATERAL:
                return frame.with_columns(r=call())
            case Shape.CASE:
                return frame.with_columns(r=pl.when("keep").then(call()))
            case Shape.WHERE:
                return frame.filter("keep").filter(call().is_not_null()).select(r=call())
            case Shape.WHOLE:
                return frame.select(r=call())
            case Shape.GROUPED:
                return frame.group_by("k").agg(r=call()).sort("k")
            case Shape.FILTER:
                return frame.select(r=call(lambda name: pl.col(name).filter("keep")))
            case Shape.DISTINCT:
                return frame.select(r=call(lambda name: pl.col(name).unique()))
            case Shape.RUNNING | Shape.SLIDING:
                period = "2i" if case.shape is Shape.SLIDING else "1000i"
                return frame.rolling("id", period=period).agg(r=call())
