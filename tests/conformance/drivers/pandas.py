"""Direct calls on pandas Series, and aggregates through `groupby` and windows."""

import pandas as pd
import pyarrow as pa
from model import Shape, is_column

from . import direct
from .calls import exploded


class Driver(direct.Driver):
    name = "pandas"

    def run(self, case, table):
        if not any(map(is_column, case.arguments)):
            return super().run(case, table)
        frame = table.to_pandas(types_mapper=pd.ArrowDtype)
        frame.index = frame.index[::-1]

        def call(rows):
            return self.function(case)(*self.arguments(case, lambda name: rows[name]))

        match case.shape:
            case Shape.SELECT:
                return pa.array(frame.assign(r=call(frame)).r)
            case Shape.CASE:
                return pa.array(frame.assign(r=call(frame[frame.keep])).r)
            case Shape.WHERE:
                return pa.array(call(frame[frame.keep]))
            case Shape.LATERAL:
                return exploded(pa.array(call(frame)))
            case Shape.WHOLE:
                parts = [frame]
            case Shape.GROUPED:
                parts = [rows for _, rows in frame.groupby("k")]
            case Shape.FILTER:
                parts = [frame[frame.keep]]
            case Shape.DISTINCT:
                parts = [frame.drop_duplicates("a0")]
            case Shape.RUNNING:
                parts = frame.expanding()
            case Shape.SLIDING:
                parts = frame.rolling(2)
        return pa.array([call(rows) for rows in parts])
