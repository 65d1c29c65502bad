PYTHON ?= python3
BIN = .venv/bin
ENGINE_JOBS ?= 1

.PHONY: run test test-engine test-models test-gpu lint fuzz bench assets docs

run: .venv/run
	@if [ -t 0 ] && [ -t 1 ]; then exec $(BIN)/strictui --yes; else exec $(BIN)/strictui demo --yes; fi

# The slow tests come last, so a free process takes another's. They often wait, so three processes fill two cores.
test: .venv/dev
	$(BIN)/pytest -q -n 3 --dist worksteal

# In their own order, the longest file starts first, and both processes end at about the same time.
test-engine: .venv/dev
	$(BIN)/pytest -q --timeout 1800 --durations=5 -n $(ENGINE_JOBS) --dist loadfile --no-loadscope-reorder tests/engine_real

test-models: .venv/dev
	$(BIN)/pytest -q --timeout 3600 --durations=5 tests/models

# A Python that has torch is used as it is, so nothing is downloaded. In ours, the tests say why they are skipped.
test-gpu:
	@if $(PYTHON) -c 'import pytest, torch' 2>/dev/null; then $(PYTHON) -m pytest -q tests/gpu; \
	else $(MAKE) -s .venv/dev && $(BIN)/pytest -q tests/gpu; fi

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: .venv/dev
	$(BIN)/pytest -q --timeout 0 tests/test_fuzz.py --hypothesis-profile fuzz
	MONKEYS=30 $(BIN)/pytest -q tests/ui/test_sturdiness.py -k random

bench: .venv/dev
	$(BIN)/python -m benchmarks $(ONLY)

assets: .venv/dev
	$(BIN)/python assets/record.py

docs: .venv/dev
	$(BIN)/python docs/generate.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "strictui needs Python 3.11+: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt uv

.venv/run: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install -q -p .venv -c constraints.txt -e . && touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install -q -p .venv -c constraints.txt -e '.[dev]' && touch $@
