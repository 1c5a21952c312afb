PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUNTIMES := $(CURDIR)/.runtimes
WITH_RUNTIMES := PATH="$(RUNTIMES)/bin:$(RUNTIMES)/npm/node_modules/.bin:$(RUNTIMES)/node/bin:$$PATH"

.PHONY: demo docs test test-slow lint test-scenarios test-runtimes test-system test-windows weights bench

demo: $(VENV)/.installed
	PATH="$(abspath $(BIN)):$$PATH" sh scripts/demo.sh

test: lint
	$(BIN)/pytest -n auto --dist worksteal -q $(ARGS)

test-slow: $(VENV)/.developing
	$(BIN)/pytest -n auto --dist worksteal -q -m slow $(ARGS)

docs: $(VENV)/.installed
	$(BIN)/python -m scripts.generate

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-scenarios: $(VENV)/.developing $(RUNTIMES)/.installed
	$(WITH_RUNTIMES) sh scripts/offline.sh $(BIN)/pytest -n 2 -q -m scenario $(ARGS)

test-runtimes: $(VENV)/.developing $(RUNTIMES)/.installed
	$(WITH_RUNTIMES) sh scripts/offline.sh $(BIN)/pytest -n 2 -q -m runtimes $(ARGS)

test-system: $(VENV)/.developing
	$(BIN)/pytest -q -m system $(ARGS)

test-windows: $(VENV)/.developing $(RUNTIMES)/windows/.installed
	$(BIN)/pytest -q -m windows $(ARGS)

weights: $(VENV)/.developing
	$(BIN)/python -m training.train
	$(BIN)/python -m training.common_terms

bench: $(VENV)/.developing
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.developing: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(RUNTIMES)/.installed: scripts/install-runtimes.sh
	PYTHON=$(PYTHON) sh $<
	touch $@

$(RUNTIMES)/windows/.installed: scripts/install-windows.sh pyproject.toml | $(VENV)/.installed
	sh $< $(BIN)/python
	touch $@
