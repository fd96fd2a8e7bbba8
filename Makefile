PYTHON ?= python3
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo --non-interactive)

.PHONY: run test lint docs setup programs lock

run: setup
	$(BIN)/hordehost demo

test: setup programs
	$(BIN)/hordehost compile
	$(BIN)/pytest --numprocesses=3 --dist=worksteal

lint: setup programs clients/js/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix clients/js run --silent lint

# The reference pages, the test vectors and the stored layouts.
docs: setup
	$(BIN)/python -m hordehost_tools.docs
	$(BIN)/python -m tests.formats.layouts

# What the tests run beside Python, as COMMAND:DEBIAN_PACKAGE. Where one cannot be installed its
# tests are skipped, except in CI.
PROGRAMS := redis-server:redis-server node:nodejs npm:npm chromium:chromium nginx:nginx-light \
    mcs:mono-mcs mono:mono-runtime

programs:
	@missing=$$(for each in $(PROGRAMS); do \
	    PATH="$$PATH:/usr/sbin" command -v $${each%:*} >/dev/null || echo $${each#*:}; done); \
	[ -z "$$missing" ] || (command -v apt-get >/dev/null && $(AS_ROOT) apt-get update -qq \
	    && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
	        --no-install-recommends $$missing) \
	|| echo "these are not installed, so their tests will be skipped:" $$missing

clients/js/node_modules: clients/js/package-lock.json
	npm --prefix clients/js ci --silent
	touch $@

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt
