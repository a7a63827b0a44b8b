.PHONY: jvm-jar jvm-jar-debug test-jvm bench-jvm

build: jvm-jar
test-engines: test-jvm
bench: bench-jvm

# Spark's and Hive's classes come from pyspark.
JAVAC = javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -encoding UTF-8 -proc:none \
	-Xlint:all,-path,-classfile,-options -Werror
ENGINE_JARS = $(shell echo $(VENV)/lib/python*/site-packages/pyspark/jars)/*

# Hive 2 runs on Java 8. Spark needs 17.
target/jvm/classes.done: $(shell find host/jvm/java -name '*.java') | venv
	rm -rf target/jvm/classes
	$(JAVAC) --release 8 -cp '$(ENGINE_JARS)' -d target/jvm/classes \
		host/jvm/java/wasmudf/*.java host/jvm/java/wasmudf/hive/*.java
	$(JAVAC) --release 17 -cp 'target/jvm/classes:$(ENGINE_JARS)' -d target/jvm/classes \
		host/jvm/java/wasmudf/spark/*.java
	touch $@

jvm-jar: release target/jvm/classes.done
	python3 host/jvm/package.py target/jvm/classes target/release

jvm-jar-debug: debug target/jvm/classes.done
	python3 host/jvm/package.py target/jvm/classes target/debug

target/jvm/testing.jar: $(wildcard host/jvm/tests/java/*/*.java) | venv
	rm -rf target/jvm/testing
	$(JAVAC) -cp '$(ENGINE_JARS)' -d target/jvm/testing $^
	jar cf $@ -C target/jvm/testing .

test-jvm: wheel-debug target/jvm/testing.jar
	PYTHONPATH=$(CURDIR)/target/debug/python $(VENV)/bin/python -m pytest -q host/jvm/tests

bench-jvm: jvm-jar plugins target/jvm/testing.jar
	$(VENV)/bin/python host/jvm/bench.py
