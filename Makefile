PYTHON ?= python3
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo --non-interactive)

.PHONY: run test lint docs setup redis lock

run: setup
	$(BIN)/hordehost demo

test: setup redis
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The reference pages and the test vectors.
docs: setup
	$(BIN)/python -m hordehost_tools.docs

# The tests start their own Redis. Where it cannot be installed they skip it, except in CI.
redis:
	@command -v redis-server >/dev/null || command -v valkey-server >/dev/null \
	|| (command -v apt-get >/dev/null && export DEBIAN_FRONTEND=noninteractive \
	    && $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -y -qq redis-server) \
	|| echo "redis-server is not installed, so the Redis tests will be skipped"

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
