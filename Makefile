PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-full lint bench train clean

demo: .venv/.core
	$(BIN)/forecheck demo

test: .venv/.dev
	$(BIN)/pytest

# Also runs the judge against a real llama.cpp server. It downloads a 270 MB model.
test-full: test .venv/.full .venv/llama
	PATH="$$PATH:$(CURDIR)/.venv/llama/bin" $(BIN)/pytest tests/full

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

.venv/llama: | .venv/.core
	command -v llama-server || micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge 'llama.cpp=9222=cpu*'

.venv/.%: .venv/.core
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
