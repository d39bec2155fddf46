PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint bench catalogs routes

run: .venv/installed
	$(BIN)/bhumitra serve

test: .venv/installed
	$(BIN)/pytest -q -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks

catalogs: .venv/installed
	$(BIN)/python -m scripts.catalogs

routes: .venv/installed
	$(BIN)/python -m scripts.routes

# Installing also compiles the catalogs.
.venv/installed: pyproject.toml constraints.txt $(wildcard locales/*/LC_MESSAGES/*.po)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@
