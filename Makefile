PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
# DVC starts each stage as `python`, which must be the environment's.
RUN := PATH="$(BIN):$$PATH"

.PHONY: repro test lint install

repro: install
	$(RUN) dvc repro

test: install
	$(RUN) python -m tests.resources
	$(RUN) python -m pytest -n 2 --dist loadgroup

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@
