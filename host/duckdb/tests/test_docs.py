import re
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parents[3]


def test_the_pages_examples_run(connect, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/duckdb.md").read_text().replace("target/release", "target/debug")
    results = []
    for example in re.findall(r"```sql\n(.*?)```", page, re.DOTALL):
        database = connect()
        for statement in duckdb.extract_statements(example):
            rows = database.rows(statement.query)
            if statement.type == duckdb.StatementType.SELECT:
                assert rows, statement.query
                results.append(sorted(rows, key=repr))
    assert [("fix this **** thing",)] in results
    assert results.count([(1, 0), (2, 0), (2, 1)]) == 2
