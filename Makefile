PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench

demo: .venv/base
	$(BIN)/skyslice demo

test: .venv/test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

bench: .venv/bench
	$(BIN)/python benchmarks/forecast.py
	$(BIN)/python benchmarks/lines.py
	$(BIN)/python benchmarks/wind.py
	$(BIN)/python benchmarks/grib_file.py
	$(BIN)/python benchmarks/track_files.py

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test .venv/bench: .venv/%: .venv/base
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
