.PHONY: wheel wheel-debug test-python test-conformance bench-python

build: wheel
test-engines: test-python test-conformance
bench: bench-python

# As in `debug` and `release`, so that their output is reused.
WHEEL_PACKAGES_dev ?= --workspace --examples
WHEEL_PACKAGES_release ?= --workspace

# $(call make-wheel,PROFILE,FOLDER) builds the wheel into FOLDER/wheels.
make-wheel = rm -rf $(2)/wheels && CARGO=$(CARGO) $(VENV)/bin/python -m pip wheel -q . \
	--no-deps --no-build-isolation --wheel-dir $(2)/wheels \
	--config-settings profile=$(1) --config-settings "packages=$(WHEEL_PACKAGES_$(1))"

# $(call unpack-wheel,FOLDER) installs that wheel into FOLDER/python, for PYTHONPATH.
unpack-wheel = rm -rf $(1)/python && $(VENV)/bin/python -m pip install -q \
	--no-index --no-deps --target $(1)/python $(1)/wheels/*.whl

wheel: release plugins venv jvm-jar
	$(call make-wheel,release,target)

wheel-debug: debug plugins venv jvm-jar-debug
	$(call make-wheel,dev,target/debug)
	$(call unpack-wheel,target/debug)

test-python: wheel-debug
	CARGO=$(CARGO) WHEEL_PACKAGES="$(WHEEL_PACKAGES_dev)" PYTHONPATH=$(CURDIR)/target/debug/python \
		$(VENV)/bin/python -m pytest -q host/python/tests

test-conformance: wheel-debug
	PYTHONPATH=$(CURDIR)/target/debug/python $(VENV)/bin/python -m pytest -q tests/conformance

bench-python: wheel
	$(call unpack-wheel,target)
	PYTHONPATH=$(CURDIR)/target/python $(VENV)/bin/python host/python/bench/polars_and_calls.py
