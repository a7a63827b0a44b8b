.PHONY: duckdb-extension duckdb-extension-debug test-duckdb bench-duckdb

build: duckdb-extension
test-engines: test-duckdb
bench: bench-duckdb

duckdb-extension: release
	python3 host/duckdb/package.py target/release

duckdb-extension-debug: debug
	python3 host/duckdb/package.py target/debug

test-duckdb: duckdb-extension-debug plugins venv
	$(VENV)/bin/python -m pytest -q host/duckdb/tests

bench-duckdb: duckdb-extension plugins venv
	$(VENV)/bin/python host/duckdb/bench.py
