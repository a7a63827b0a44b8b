"""What the drivers that call functions from Python share."""

import pyarrow as pa
import pyarrow.compute as pc
import wasm_udf
from model import Case, Folded, Inexpressible, is_column


def load(plugin, *, files=(), null_on_error=False, limits=None) -> wasm_udf.Plugin:
    return wasm_udf.load(plugin, files=files, null_on_error=null_on_error, **limits or {})


class CallDriver:
    def __init__(self):
        self.plugins = {}

    def load(self, plugin, *, prefix=None, **options):
        if prefix in self.plugins:
            raise Inexpressible("each plugin is a namespace of its own")
        self.plugins[prefix] = load(plugin, **options)

    def close(self):
        pass

    def function(self, case: Case) -> wasm_udf.Function:
        return getattr(self.plugins[case.setup.prefix], case.function)

    def arguments(self, case: Case, column, folded=lambda constant: constant.value) -> list:
        """The case's arguments, with `column(name)` for each column."""

        def argument(index, each):
            if is_column(each):
                return column(f"a{index}")
            return folded(each) if isinstance(each, Folded) else each

        return [argument(index, each) for index, each in enumerate(case.arguments)]


def exploded(lists) -> pa.Table:
    """A table function's lists as rows, each after the number of its input row."""
    items = pc.list_flatten(lists)
    columns = items.flatten() if pa.types.is_struct(items.type) else [items]
    names = ["id", *(f"c{index}" for index in range(len(columns)))]
    table = pa.table([pc.list_parent_indices(lists), *columns], names)
    return pa.Table.from_pylist(sorted(table.to_pylist(), key=lambda row: (row["id"], row["c0"])))
