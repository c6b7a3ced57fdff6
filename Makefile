PYTHON ?= python3
STACK ?= dev
BIN := .venv/bin

.PHONY: install plan check demo test test-all test-live benchmark docs golden lock

install: .venv/.runtime

plan check: .venv/.runtime
	@$(BIN)/lakezone $@ --stack $(STACK)

demo: .venv/.processing
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/orders/demo/run.sh

test: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PYRIGHT_PYTHON_IGNORE_WARNINGS=1 $(BIN)/pyright
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/pytest -n auto -m "not slow and not live"

test-all: test
	$(BIN)/pytest -n auto --dist worksteal -m "slow and not live"

# Deploys to a real subscription, and costs money: see docs/checking.md.
test-live: .venv/.dev
	@test -n "$$LAKEZONE_LIVE_SUBSCRIPTION" || { echo "Set LAKEZONE_LIVE_SUBSCRIPTION: see docs/checking.md" >&2; exit 2; }
	$(BIN)/pytest -m live -v -s tests/azure

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks.tables.merge_speed
	-$(BIN)/python -m benchmarks.tables.masking
	$(BIN)/python -m benchmarks.tables.growth
	$(BIN)/python -m benchmarks.tables.large_table
	$(BIN)/python -m benchmarks.tables.commands
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.processing
	$(BIN)/python -m benchmarks.formats
	$(BIN)/python -m benchmarks.fhir

docs: .venv/.runtime
	$(BIN)/python -m tools.reference
	$(BIN)/lakezone schemas

golden: .venv/.dev
	$(BIN)/pytest -m slow tests/golden --save-golden

# Needs uv. The files hold names and versions only.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) pyproject.toml --output-file requirements.txt
	$(COMPILE) pyproject.toml --extra dev --constraint requirements.txt --output-file requirements-dev.txt
	$(COMPILE) tools/image/requirements.in --constraint requirements-dev.txt --output-file tools/image/requirements.txt
	for tool in datacontract dlt frictionless pyspark sqlonfhir; do \
		$(COMPILE) tools/$$tool/requirements.in --output-file tools/$$tool/requirements.txt || exit; done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lakezone needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt --editable .
	@touch $@

# The job's image pins the packages of the `processing` extra.
.venv/.processing: tools/image/requirements.txt .venv/.runtime
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement tools/image/requirements.txt
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.runtime
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@
