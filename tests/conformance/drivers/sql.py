"""The SQL for a case."""

import pyarrow as pa
from model import Case, Folded, Shape, is_column

QUERIES = {
    Shape.SELECT: "SELECT {call} AS r FROM t ORDER BY id",
    Shape.CASE: "SELECT CASE WHEN keep THEN {call} END AS r FROM t ORDER BY id",
    Shape.WHERE: "SELECT {call} AS r FROM t WHERE keep ORDER BY id",
    Shape.WHOLE: "SELECT {call} AS r FROM t",
    Shape.GROUPED: "SELECT {call} AS r FROM t GROUP BY k ORDER BY k",
    Shape.FILTER: "SELECT {call} FILTER (WHERE keep) AS r FROM t",
    # With another aggregate beside it, an engine cannot rewrite DISTINCT as a GROUP BY.
    Shape.DISTINCT: "SELECT {call} AS r, avg(id) AS other FROM t",
    Shape.RUNNING: "SELECT {call} OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS r "
    "FROM t ORDER BY id",
    Shape.SLIDING: "SELECT {call} OVER (ORDER BY id ROWS 1 PRECEDING) AS r FROM t ORDER BY id",
}


class SqlDriver:
    def query(self, sql: str, table: pa.Table) -> pa.Table:
        """Run `sql`, in which `table` is named `t`."""
        raise NotImplementedError

    def literal(self, value: pa.Scalar) -> str:
        """NULL, a boolean, a number or text."""
        plain = value.as_py()
        if isinstance(plain, str):
            return "'" + plain.replace("'", "''") + "'"
        return "NULL" if plain is None else str(plain)

    def lateral(self, call: str, columns: list[str]) -> str:
        """What follows FROM to give `id` beside the table function's `columns`."""
        return f"t CROSS JOIN LATERAL {call} AS u({', '.join(columns)})"

    def close(self) -> None:
        pass

    def run(self, case: Case, table: pa.Table):
        result = self.query(self.sql(case), table)
        return result if case.shape is Shape.LATERAL else result.column(0)

    def sql(self, case: Case) -> str:
        arguments = ", ".join(self._argument(i, each) for i, each in enumerate(case.arguments))
        distinct = "DISTINCT " if case.shape is Shape.DISTINCT else ""
        call = f"{case.setup.prefix}_{case.function}({distinct}{arguments})"
        if case.shape is not Shape.LATERAL:
            return QUERIES[case.shape].format(call=call)
        columns = [f"c{index}" for index in range(case.width)]
        return f"SELECT id, {', '.join(columns)} FROM {self.lateral(call, columns)} ORDER BY id, c0"

    def _argument(self, index: int, argument) -> str:
        if is_column(argument):
            return f"a{index}"
        return argument.sql if isinstance(argument, Folded) else self.literal(pa.scalar(argument))
