# Each target sets up what it needs in .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# pip compiles no editable project, and where Python may not write bytecode every start would.
COMPILE := $(BIN)/python -m compileall -q bot

.PHONY: demo run test lint bench pins

demo: .venv/.app
	@$(BIN)/logscan demo

run: .venv/.app
	@exec $(BIN)/logscan serve

test: .venv/.dev
	$(BIN)/pytest --quiet --numprocesses 3 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict bot

bench: .venv/.dev
	$(BIN)/python -m tests.bench.scan
	$(BIN)/python -m tests.bench.compare
	$(BIN)/python -m tests.bench.load
	$(BIN)/python -m tests.bench.memory
	$(BIN)/python -m tests.bench.history

# Moves every pin to the newest version that pyproject.toml allows. That file holds two back for Intel Macs.
pins:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip freeze --exclude-editable \
		| sed -E "s/^(cmarkgfm|cryptography)==.*/&; sys_platform != 'darwin' or platform_machine != 'x86_64'/" \
		> constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "logscan needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@$(COMPILE)
	@touch $@ .venv/.app
