"""One module for each engine, with a class `Driver`:

    name                       its column in docs/engines.md
    load(plugin, *, prefix=None, files=(), null_on_error=False, limits={})
    run(case, table)           the result as a pyarrow array; a table function's as a table
    close()

A driver raises whatever its engine raises. One for SQL derives from `sql.SqlDriver`.
"""

import importlib
import pkgutil


def all_drivers() -> list[type]:
    names = sorted(found.name for found in pkgutil.iter_modules(__path__))
    modules = (importlib.import_module(f"{__name__}.{name}") for name in names)
    return [module.Driver for module in modules if "Driver" in vars(module)]
