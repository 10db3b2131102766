# Short names for the presets in CMakePresets.json. Each target first installs what it lacks of packages.txt.

.DEFAULT_GOAL := colwire
.PHONY: colwire demo test test-servers sanitize races fuzz bench bench-docs bench-python wheel deb test-package lint packages
.PHONY: release-tree sanitize-tree races-tree

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# The command alone has no need of the large Python packages that the module is tested with.
colwire: CONFIGURE = -DCOLWIRE_BUILD_PYTHON=OFF
colwire: release-tree
	cmake --build --preset command --parallel $(JOBS)

demo: colwire
	build/colwire cat examples/sample.native --format Pretty --columns time,service,status,took_ms,tags --limit 10
	build/colwire cat examples/sample.native --format JSONEachRow --limit 2
	build/colwire convert examples/sample.native build/sample.csv --format CSVWithNames
	build/colwire convert examples/sample.native build/compressed.native --format Native --compress zstd
	build/colwire cat build/compressed.native --compressed --columns request_id,details --limit 3
	build/colwire convert examples/sample.native build/sample.parquet
	build/colwire cat build/sample.parquet --format Pretty --columns request_id,service,tags --limit 3
	@wc -c examples/sample.native build/sample.csv build/compressed.native build/sample.parquet | sed '$$d'

# `test` starts ClickHouse 25.8 and 26.9. `test-servers` runs the tests that need another version, and only those.
test: TESTS = --label-exclude more_servers
test-servers: TESTS = --label-regex more_servers
test test-servers: release-tree
	@tools/install-packages test
	cmake --build --preset release --parallel $(JOBS)
	ctest --preset release --parallel $(JOBS) $(TESTS)

sanitize races: %: %-tree
	@tools/install-packages test
	ctest --preset $@ --parallel $(JOBS)

sanitize-tree races-tree: %-tree: packages
	cmake --preset $*
	cmake --build --preset $* --parallel $(JOBS)

# make fuzz FUZZ_SECONDS=600 FUZZ_TARGETS='blocks frames'. Without targets it runs each in turn.
FUZZ_SECONDS ?= 60
fuzz:
	@tools/install-packages fuzz
	cmake --preset fuzz
	cmake --build --preset fuzz --parallel $(JOBS)
	fuzz/run.py --seconds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

bench: release-tree
	cmake --build --preset bench --parallel $(JOBS)

# Puts a whole run's report between the two marks in docs/performance.md.
bench-docs:
	rm -f build/bench/report.md build/bench/performance.svg
	$(MAKE) bench
	cp build/bench/performance.svg docs/
	sed -i -e '/^<!-- report/r build/bench/report.md' -e '/^<!-- report/,/^<!-- end/{/^<!--/!d}' docs/performance.md

bench-python: release-tree
	cmake --build --preset release --target colwire_python --parallel $(JOBS)
	PYTHONPATH=build/python:tools tools/python bench/dataframes.py

wheel:
	@tools/install-packages wheel
	tools/check-wheel build/dist

deb: colwire
	@tools/install-packages deb
	cpack --config build/CPackConfig.cmake

test-package: release-tree
	@tools/install-packages test-package
	cmake --build --preset command --parallel $(JOBS)
	tools/python -m pytest --quiet tests/package

lint:
	@tools/install-packages lint
	tools/python tools/check_includes.py
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
	tools/python -m ruff check
	tools/python -m ruff format --check
	tools/python -m mypy
	cmake --preset lint
	run-clang-tidy -p build-lint -j $(JOBS) -quiet

packages:
	@tools/install-packages

release-tree: packages
	cmake --preset release $(CONFIGURE)
