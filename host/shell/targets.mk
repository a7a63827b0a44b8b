.PHONY: bench-shell

bench: bench-shell

bench-shell: release plugins
	python3 host/shell/bench.py
