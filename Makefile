PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench train clean

demo: .venv/.core
	$(BIN)/forecheck demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# TRACES: files of labelled traces, to time or to fit the weigher on.
bench: .venv/.bench
	$(BIN)/python bench/speed.py $(TRACES)

train: .venv/.train
	$(BIN)/python -m training $(TRACES)

clean:
	rm -rf .venv dist

.venv/.core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.%: .venv/.core
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
