.PHONY: bench-datafusion

bench: bench-datafusion

bench-datafusion: release plugins
	target/release/bench-datafusion target/plugins/text.wasm target/test-plugins/conformance.wasm
