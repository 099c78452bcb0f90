PYTHON ?= python3
BIN := .venv/bin

# flair needs an older transformers than the rest, and so an environment of its own.
extras.demo := local
extras.test := test,local,eval,inception
extras.dev := test,lint,local,eval,bayes,inception,spacy,cluster

.PHONY: demo test dev lint

demo: .venv/demo.installed
	$(BIN)/onomast annotate examples/letter.txt --profile letters --to inline

test: .venv/test.installed
	$(BIN)/pytest

dev: .venv/dev.installed

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix app/onomast/web ci --silent --no-audit --no-fund
	npm --prefix app/onomast/web run --silent lint

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(extras.$*)]"
	touch $@
