PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
KERNEL_TESTS := tests/ops tests/quality tests/detectors tests/boundary/test_matching.py \
  tests/learned/test_kernels.py tests/prediction/test_pruning.py

.PHONY: demo test benchmarks chromium

demo: .venv/installed
	$(BIN)/edgegauge compare

test: .venv/installed-for-tests chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.venv/bounds-checked $(BIN)/pytest -q -n 2 $(KERNEL_TESTS)

benchmarks: .venv/installed
	$(INSTALL) --editable '.[benchmarks]'
	$(BIN)/python -m benchmarks $(ONLY)

# The grading page is tested in a real browser: one on PATH, else Debian's, else Playwright's own.
chromium: .venv/installed-for-tests
	@[ -n "$$EDGEGAUGE_CHROMIUM" ] || command -v chromium || command -v chromium-browser \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y chromium; } \
	  || $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/installed
