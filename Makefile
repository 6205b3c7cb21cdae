PYTHON ?= python3
BIN := .venv/bin
NOTEBOOKS := $(sort $(wildcard notebooks/*.ipynb))
# Jupyter finds its kernel and its extensions through PATH.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: lab install kernels demo test lint notebooks bench

lab: kernels  ## Open the first notebook in JupyterLab
	$(BIN)/jupyter lab --ip=127.0.0.1 --allow-root $(firstword $(wildcard notebooks/01-*.ipynb))

install: .venv/.lab  ## Build .venv

kernels: .venv/.lab  ## Compile the solvers, so that the first cell is quick
	$(BIN)/python -m tools.compile_kernels

demo: kernels  ## Serve the explorer and the step player, with no code in sight
	$(BIN)/relviz demo

test: .venv/.test  ## Run the tests, and check the notebooks' outputs
	RELVIZ_QUIET=1 $(BIN)/pytest --nbval --nbval-current-env tests $(NOTEBOOKS)

lint: .venv/.lint  ## Check the Python and the JavaScript; the latter needs Node
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm ci --no-audit --no-fund
	npm run check

notebooks: .venv/.lab  ## Execute every notebook in place
	$(BIN)/python -m tools.run_notebooks $(NOTEBOOKS)

bench: .venv/.test  ## Measure relviz beside its peers
	$(BIN)/python -m benchmarks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "relviz needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# One stamp for each of the extras in pyproject.toml.
.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@
