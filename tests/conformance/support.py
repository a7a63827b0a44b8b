"""What docs/engines.md says that each engine does."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/engines.md"


def _tables() -> list[list[dict[str, str]]]:
    tables = []
    for block in re.findall(r"(?:^\|.*\n)+", PAGE.read_text(), re.MULTILINE):
        header, _, *rows = (
            [cell.strip() for cell in line.strip("|").split("|")] for line in block.splitlines()
        )
        tables.append([dict(zip(header, row, strict=True)) for row in rows])
    return tables


def _rows(first_column: str) -> dict[str, dict[str, str]]:
    rows = (row for table in _tables() for row in table if first_column in row)
    return {row.pop(first_column): row for row in rows}


SUPPORT = _rows("Feature")
"""Feature, then engine, to `yes`, `late`, `n/a` or `no (NOTE)`."""

REFUSALS = {
    note: re.findall("`(.*?)`", row["The error says"]) for note, row in _rows("Note").items()
}
"""For each note, the texts of which a refusal holds one."""
