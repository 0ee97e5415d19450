PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo up test test-cluster lint bench soak

install: .venv/installed

demo: .venv/installed
	@$(BIN)/hackles demo

test: lint
	$(BIN)/pytest -rs -n 2 --dist loadfile

test-cluster: .venv/installed-dev
	$(BIN)/pytest -rs -m cluster

up: .env
	docker compose up --build --detach
	@echo "Grafana is at http://127.0.0.1:3000, the console at http://127.0.0.1:8470; see .env for logins."

.env:
	$(PYTHON) infra/make_env.py $@

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench COMMENTS=dump.ndjson.zst
bench: .venv/installed-dev
	@test -n "$(COMMENTS)" || { echo "Name a dump of comments: make bench COMMENTS=FILE" >&2; exit 2; }
	$(BIN)/python -m benchmarks.scoring "$(COMMENTS)"
	$(BIN)/python -m benchmarks.commands "$(COMMENTS)"
	$(BIN)/python -m benchmarks.aliases "$(COMMENTS)"
	$(BIN)/python -m benchmarks.engine
	$(BIN)/python -m benchmarks.million
	$(BIN)/python -m benchmarks.delivery
	$(BIN)/python -m benchmarks.pushing "$(COMMENTS)"
	$(BIN)/python -m benchmarks.cluster "$(COMMENTS)"
	$(BIN)/python -m benchmarks.panels

soak: .venv/installed-dev
	$(BIN)/python -m benchmarks.soak

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hackles needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Hackles in .venv (about 1 GB)"
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Hackles, torch and the test tools in .venv (about 6 GB)"
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
