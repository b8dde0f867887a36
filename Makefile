PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo small test quick lint package docs bench bench-scale bench-watch bench-ask faults

demo: .venv/dev
	$(BIN)/kbgraph demo

# Everything but PyTorch. It holds a copy of the code, so run this again after an update.
small:
	test -x .venv-small/bin/python || $(PYTHON) -m venv .venv-small
	.venv-small/bin/python scripts/install_small.py

# Where Python is told to cache no bytecode, each of the tests' processes would compile it anew.
test: .venv/dev
	$(BIN)/python -m compileall -q kbgraph
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

quick: .venv/dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m quick

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

package: .venv/dev
	$(BIN)/python -m tests.packaged

docs: .venv/dev
	$(BIN)/python -m docs.generate

bench: .venv/dev .venv/bench
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.questions

bench-scale: .venv/dev
	$(BIN)/python -m benchmarks.scale

bench-watch: .venv/dev
	$(BIN)/python -m benchmarks.watch

bench-ask: .venv/dev
	$(BIN)/python -m benchmarks.ask
	$(BIN)/python -m benchmarks.ask 100000 1000000

faults: .venv/dev
	$(BIN)/python -m tests.faults "$(KBGRAPH_DATA)"/history/brands/2019-08-* "$(KBGRAPH_DATA)"/history/brands/2022-02-*

# One environment; each of these files marks an extra that is installed in it.
.venv/dev .venv/bench: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[$(@F)]"
	touch $@
