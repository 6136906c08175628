PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test test-scripts test-server test-llm test-gpu test-floors lint types

demo: .venv/.core
	mkdir -p demo-output
	$(BIN)/goldspan label corpora/sample/hotels.csv -o demo-output/silver.jsonl
	$(BIN)/goldspan show demo-output/silver.jsonl --html demo-output/silver.html
	$(BIN)/goldspan show demo-output/silver.jsonl --limit 3
	$(BIN)/goldspan aspects demo-output/silver.jsonl --top 5 --limit 1 --html demo-output/aspects.html
	$(BIN)/goldspan recommend fit demo-output/silver.jsonl -o demo-output/recommender
	$(BIN)/goldspan recommend top demo-output/recommender --all -k 3 --html demo-output/recommendations.html
	$(BIN)/goldspan recommend top demo-output/recommender --user u13 -k 3
	$(BIN)/goldspan recommend top demo-output/recommender --want breakfast --avoid wifi -k 2

# Two test processes with two threads each would spend their time waiting for each other.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not server and not scripts and not llm" --numprocesses 2

# Runs each recipe and benchmark in its quick mode. Needs GOLDSPAN_DATA.
test-scripts: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/scripts -m "scripts and not server" --numprocesses 2

# Installs Label Studio (about 1 GB) and needs Chromium on PATH.
test-server: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/annotate/rounds/server -m server

# Downloads a small language model (270 MB), and asks it through `transformers serve`.
test-llm: .venv/.dev
	$(PIP) "transformers[serving]"
	$(BIN)/pytest tests/train/llm -m llm

# Compares a GPU with the CPU. On a Mac: make test-gpu DEVICE=mps
DEVICE ?= cuda
test-gpu: .venv/.dev
	GOLDSPAN_TEST_DEVICE=$(DEVICE) $(BIN)/pytest -k test_gpu_

# Runs the main path on the lowest versions that setup.cfg allows, in .venv/floors (about 6 GB).
test-floors: | $(BIN)/pip
	PYTHON=$(PYTHON) .ci/floors

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy names a package after its folder, so it reads the root through a link called goldspan.
types: .venv/.dev
	mkdir -p .venv/types && ln -sfn "$(CURDIR)" .venv/types/goldspan
	cd .venv/types && ../bin/mypy --config-file goldspan/pyproject.toml --package goldspan

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.core: setup.cfg constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/.dev: setup.cfg constraints.txt | $(BIN)/pip
	$(PIP) --editable ".[dev]"
	touch $@ .venv/.core
