SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := demo
.NOTPARALLEL:

CARGO ?= cargo
VENV ?= $(CURDIR)/target/venv
TOOLS ?= $(CURDIR)/target/tools
WASM := wasm32-unknown-unknown
TOOLCHAIN := $(CURDIR)/target/toolchain
export PATH := $(TOOLCHAIN)/bin:$(TOOLS)/bin:$(PATH)

.PHONY: demo test test-engines test-toolchains lint build dist bench bench-runtime
.PHONY: toolchain venv plugins debug release

## Builds the plugins and runs five Hive scripts with them.
demo: debug
	target/debug/build-plugins --shipped
	@rm -rf target/demo
	@for script in examples/hive/*.sql; do \
		printf '\n== %s\n' "$$script"; \
		target/debug/wasm-udf sql --warehouse target/demo -f "$$script"; \
	done

## Runs the Rust tests.
test: toolchain
	$(CARGO) test --workspace

## Tests against DuckDB, Python, Spark, Hive and other toolchains. Needs Python 3.11+ and a JDK 17+.
test-engines: test-toolchains

test-toolchains: debug plugins venv $(TOOLS)/bin/cargo-component
	$(VENV)/bin/pytest tests/toolchains

lint: toolchain venv
	$(CARGO) fmt --all --check
	$(CARGO) fmt --all --check --manifest-path bench/Cargo.toml
	$(CARGO) clippy --workspace --all-targets -- -D warnings
	$(CARGO) clippy --target $(WASM) -p wasm-udf -p wasm-udf-hostile -p wasm-udf-prying -- -D warnings
	$(CARGO) clippy --manifest-path bench/Cargo.toml --target-dir target/bench --workspace -- -D warnings
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	rm -rf target/python-bindings
	$(VENV)/bin/componentize-py -d wit -w scalar-plugin bindings target/python-bindings
	$(VENV)/bin/mypy

## Leaves optimised programs in target/release, plugins in target/plugins and the wheel in target/wheels.
build: release plugins

## Packs the command, the plugins and the engines' libraries into target/dist.
dist: build
	version=$$(target/release/wasm-udf --version | tr ' ' -); \
	name=$$version-$$(rustc --print host-tuple); \
	rm -rf target/dist && mkdir -p target/dist/$$name && cd target/dist; \
	cp ../release/{wasm-udf,wasm-udf-jvm.jar,wasm_udf.duckdb_extension} $$name; \
	strip $$name/wasm-udf; \
	cp -R ../plugins $(CURDIR)/{README.md,LICENSE-*,docs,wit} $$name; \
	tar czf $$name.tar.gz $$name && rm -r $$name

## Prints the tables in docs/performance.md.
bench: bench-runtime

bench-runtime: export CARGO_TARGET_DIR := $(CURDIR)/target/bench
bench-runtime: toolchain
	cd bench && RUSTFLAGS=-Ctarget-feature=+simd128 cargo build -p peer --profile peer --target $(WASM)
	cd bench && cargo run -p runner --release -- $(CARGO_TARGET_DIR)/$(WASM)/peer/peer.wasm $(SECTIONS)

plugins: toolchain
	$(CARGO) run -q -p wasm-udf-testing --bin build-plugins

# With --examples, Cargo picks the features that the tests need, so `make test` builds nothing twice.
debug: toolchain
	$(CARGO) build --workspace --lib --bins --examples

release: toolchain
	$(CARGO) build --workspace --release

# A Rust that can build for WebAssembly: the user's own, else one from conda-forge.
toolchain:
	@if [ -d "$$(rustc --print sysroot 2>/dev/null)/lib/rustlib/$(WASM)" ]; then :; \
	elif command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(TOOLCHAIN) -c conda-forge rust=1.96.0 rust-std-$(WASM)=1.96.0; \
	else rustup target add $(WASM); fi

venv: $(VENV)/installed

$(VENV)/installed: requirements-dev.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q -r $<
	@touch $@

$(TOOLS)/bin/cargo-component: | toolchain
	cargo install cargo-component --version 0.21.1 --debug --locked --root $(TOOLS)

include $(wildcard host/*/targets.mk) bench/matrix/targets.mk
