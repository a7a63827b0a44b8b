"""One engine, with the plugin loaded as the cases ask."""

import contextlib
from pathlib import Path

from cases import FILES
from model import Case, Setup

TARGET = Path(__file__).parents[2] / "target"
PLUGIN = TARGET / "test-plugins/conformance.wasm"


class Session:
    def __init__(self, driver, folder: Path):
        self.driver = driver
        self.folder = folder
        self._loaded: set[Setup] = set()
        # They lie in the working directory, where only adding them may put them within reach.
        for name, content in FILES.items():
            (folder / name).write_text(content)

    def load(self, setup: Setup) -> None:
        if setup not in self._loaded:
            self.driver.load(
                PLUGIN,
                prefix=setup.prefix,
                files=[self.folder / name for name in setup.files],
                null_on_error=setup.null_on_error,
                limits=dict(setup.limits),
            )
            self._loaded.add(setup)

    def run(self, case: Case, *, rows: bool = True):
        if case.after:
            # Its own case checks how it ends.
            with contextlib.suppress(Exception):
                self.run(case.after)
        self.load(case.setup)
        table = case.table()
        return self.driver.run(case, table if rows else table.slice(0, 0))
