PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test compile lint bench reference clean

demo: $(VENV)/.product
	$(BIN)/svmcv cv data/breast-cancer.scale -k 10
	$(BIN)/svmcv grid data/breast-cancer.scale

test: $(VENV)/.dev $(VENV)/.tools
	$(MAKE) -j 2 lint compile
	$(BIN)/pytest -q -n 2 --dist worksteal

# Otherwise each process of the tests would compile the fast solver for itself.
compile: $(VENV)/.product
	$(BIN)/python -m compileall -q svmcv
	$(BIN)/python -c "import svmcv.learners.fast.solve"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev $(VENV)/.tools compile
	@test -n "$(DATA)" || { echo "Name the folder of data sets: make bench DATA=DIR (see docs/performance.md)."; exit 2; }
	$(BIN)/pip install -q scikit-learn-intelex || echo "scikit-learn-intelex does not install here, so it is not timed."
	$(BIN)/python -m tests.benchmarks --data $(DATA) $(JOBS)

reference: $(VENV)/.dev
	$(BIN)/python -m tests.reference > docs/reference.md

clean:
	rm -rf $(VENV) dist

$(VENV)/.product: pyproject.toml
	@test "$$(uname)" != Linux || command -v $(CXX) >/dev/null || \
	  { echo "LIBSVM is compiled when it is installed, so first install a C++ compiler (on Debian or Ubuntu: apt install g++)."; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.dev: $(VENV)/.product
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@

# LIBSVM's own programs are oracles for the tests and peers for the benchmark.
.PHONY: $(VENV)/.tools
$(VENV)/.tools:
	@command -v svm-train >/dev/null || \
	  { test "$$(id -u)" = 0 && command -v apt-get >/dev/null && apt-get update -qq && apt-get install -y -qq libsvm-tools; } || \
	  echo "svm-train is missing, so the tests that need it are skipped (on Debian or Ubuntu: apt install libsvm-tools)."
