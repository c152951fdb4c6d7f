# CatBoost, which the tests need, has no build for a later Python than that of .python-version.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin

.PHONY: run install test lint repro bench docs

run: install
	$(BIN)/python -m src.run -m selector=cfs,ig learner=nb,rf

install: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

repro: install
	PATH="$(CURDIR)/$(BIN):$$PATH" dvc repro

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/.installed-docs
	$(BIN)/mkdocs build --strict

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[$*]'
	touch .venv/.installed $@
