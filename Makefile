CARGO ?= cargo
VENV ?= target/venv

.PHONY: build test test-engines bench plugins debug release venv

plugins:
	$(CARGO) run -q -p wasm-udf-testing --bin build-plugins

debug:
	$(CARGO) build --workspace

release:
	$(CARGO) build --workspace --release

include $(wildcard host/*/targets.mk)
