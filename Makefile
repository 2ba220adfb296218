PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet
INSTALL := $(BIN)/python $(PIP) --constraint constraints.txt
KERNEL_TESTS := tests/ops tests/quality/test_sweep.py tests/detectors/test_classic.py tests/boundary/test_matching.py \
  tests/learned/test_kernels.py tests/prediction/test_pruning.py tests/geometry tests/regions
# Each dependency pinned to its lower bound.
LOWEST := import tomllib; print(*(need.replace(">=", "==") for need in tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]))

.PHONY: demo test test-training test-lowest reference benchmarks chromium

demo: .venv/installed
	$(BIN)/edgegauge compare
	$(BIN)/python docs/demo.py edgegauge-demo

test: .venv/installed-for-tests chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.venv/bounds-checked $(BIN)/pytest -q -n 2 $(KERNEL_TESTS)

# PyTorch is several gigabytes, so it has an environment of its own.
test-training:
	$(PYTHON) -m venv .venv-training
	.venv-training/bin/python $(PIP) --no-compile --constraint constraints.txt --editable '.[train]' hypothesis pytest pytest-xdist sybil
	.venv-training/bin/python -c "import timm, torch"
	.venv-training/bin/pytest -q tests/training

test-lowest:
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/python $(PIP) --no-compile $$($(PYTHON) -c '$(LOWEST)') --editable '.[onnx]' hypothesis pytest pytest-xdist sybil
	NUMBA_CACHE_DIR=.venv-lowest/cache .venv-lowest/bin/pytest -q tests/release/test_every_command.py

reference: .venv/installed-for-tests
	$(BIN)/python docs/build_reference.py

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
	$(INSTALL) --editable '.[demo]'
	touch $@

.venv/installed-for-tests: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/installed
