PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Where Python may not write bytecode, every worker would compile the source anew.
COMPILE := $(BIN)/python -m compileall -q core plugins pipelines

.PHONY: install demo test lint

install: $(VENV)/installed

demo: install
	$(BIN)/bakeoff run demo
	@echo "Here that is: $(BIN)/bakeoff ui"

test: $(VENV)/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	$(COMPILE)
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(COMPILE)
	touch $@ $(VENV)/installed
