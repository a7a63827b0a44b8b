"""The runtime itself: direct calls on pyarrow arrays."""

import pyarrow as pa
from model import Inexpressible, Shape, is_column

from .calls import CallDriver, exploded


class Driver(CallDriver):
    name = "pyarrow"

    def run(self, case, table):
        if case.shape not in (Shape.SELECT, Shape.WHOLE, Shape.LATERAL):
            raise Inexpressible(case.shape)
        arguments = self.arguments(case, table.column)
        if not any(map(is_column, arguments)):
            calls = range(table.num_rows)
            results = [self.function(case)(*arguments) for _ in calls or [0]][: len(calls)]
            if case.shape is Shape.LATERAL:
                return exploded(pa.array([list(rows) for rows in results]))
            return pa.array(results)
        result = self.function(case)(*arguments)
        if case.shape is Shape.WHOLE:
            return pa.repeat(result, 1)
        return exploded(result) if case.shape is Shape.LATERAL else result
