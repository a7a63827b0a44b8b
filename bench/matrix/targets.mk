.PHONY: bench-matrix

bench: bench-matrix

FORTUNES := target/fortunes/usr/share/games/fortunes

$(FORTUNES):
	mkdir -p target/fortunes
	cd target/fortunes && apt-get download fortunes fortunes-ru fortunes-zh
	for package in target/fortunes/*.deb; do dpkg -x "$$package" target/fortunes; done

bench-matrix: wheel $(FORTUNES)
	$(call unpack-wheel,target)
	PYTHONPATH=$(CURDIR)/target/python $(VENV)/bin/python bench/matrix/matrix.py $(FORTUNES) $(MATRIX)
