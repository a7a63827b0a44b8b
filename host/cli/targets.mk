.PHONY: bench-cli

bench: bench-cli

bench-cli: release plugins venv
	$(VENV)/bin/python host/cli/bench.py
