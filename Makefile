# Each target sets up what it needs in a local virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
KERNEL := src/draughts_core/_kernel
SOURCES := $(wildcard $(KERNEL)/*/*.c $(KERNEL)/*/*/*.c)
PACKAGE := pyproject.toml setup.py $(SOURCES) $(wildcard $(KERNEL)/*/*.h $(KERNEL)/*/*/*.h)
PYTHON_HEADERS = $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_path('include'))")

.PHONY: demo test test-slow test-exhaustive test-windows lint cross-compile docs dist sanitize \
	sanitized-copy fuzz clean

demo: $(VENV)/.package
	$(BIN)/draughts-core validate examples/sample.pdn
	$(BIN)/draughts-core bench --rules english

PYTEST = $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal

test: $(VENV)/.extra-test
	$(PYTEST) -m "not slow"
	DRAUGHTS_CORE_BACKEND=python $(PYTEST) -m "not slow"

test-slow: $(VENV)/.extra-test
	$(PYTEST) -m slow

# What CI has no time for. The exhaustive tests are the same on both back ends, so one is enough.
test-exhaustive: $(VENV)/.extra-test
	DRAUGHTS_CORE_BACKEND=python $(PYTEST) -m slow
	$(PYTEST) -m exhaustive

# The quick tests under Wine, on a kernel that clang-cl builds as it does for the Windows wheels.
test-windows:
	PYTHON=$(PYTHON) tools/windows.sh $(TESTS)

lint: $(VENV)/.extra-lint $(VENV)/.extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows
	$(CC) -std=c11 -Wall -Wextra -Werror -fsyntax-only -isystem $(PYTHON_HEADERS) $(SOURCES)

# The ziglang package is clang with each system's headers. Python's are this machine's, so the
# results show that the kernel compiles and links there, and cannot be run.
CROSS_CC = $(BIN)/python -m ziglang cc -std=c11 -O0 -g0 -fno-sanitize=undefined -Wall -Wextra \
	-Werror -shared -fPIC -isystem $(PYTHON_HEADERS) $(SOURCES)

cross-compile: $(VENV)/.extra-cross
	mkdir -p build/cross
	@$(CROSS_CC) -target aarch64-macos -undefined dynamic_lookup -o build/cross/macos-arm64.so
	@$(CROSS_CC) -target x86_64-linux-musl -o build/cross/musl-x86-64.so

docs: $(VENV)/.extra-docs
	$(BIN)/sphinx-build -q -W -b html docs build/docs/html
	$(BIN)/sphinx-build -q -W -b doctest docs build/docs/doctest

# An sdist, and a compiled wheel from it. A pure wheel would shadow a build from source.
dist: $(VENV)/.package
	$(BIN)/pip install -q build twine
	rm -rf dist
	DRAUGHTS_CORE_KERNEL=required $(BIN)/python -m build
	$(BIN)/twine check --strict dist/*

# These two use a copy of the package whose kernel is built with ASan and UBSan. They need GCC.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED = LD_PRELOAD=$$(gcc -print-file-name=libasan.so) PYTHONMALLOC=malloc \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	PYTHONPATH=$(CURDIR)/build/sanitize DRAUGHTS_CORE_BACKEND=c

sanitize: $(VENV)/.extra-test sanitized-copy
	$(SANITIZED) $(PYTEST) -m "not slow" $(TESTS)

# Atheris gets no coverage beside GCC's sanitizers, so what it has found is run again under them.
FUZZ_SECONDS ?= 75
fuzz: $(VENV)/.extra-test sanitized-copy
	$(BIN)/pip install -q atheris
	for target in pdn readers packed fen move export saved hub engine table weights rules clock \
		search games fields run answer; do \
		$(BIN)/python tests/fuzz.py $$target -max_total_time=$(FUZZ_SECONDS) && \
		$(SANITIZED) $(BIN)/python tests/fuzz.py $$target --replay || exit 1; done

sanitized-copy: build/sanitized.so
	rm -rf build/sanitize && mkdir -p build/sanitize && cp -R src/draughts_core build/sanitize
	rm -f build/sanitize/draughts_core/_kernel/*.so
	cp $< build/sanitize/draughts_core/_kernel/_native.so

build/sanitized.so: $(SOURCES:%.c=build/sanitized/%.o)
	gcc -shared $(SANITIZERS) $^ -o $@

build/sanitized/%.o: %.c $(PACKAGE)
	@mkdir -p $(@D)
	@gcc -std=c11 -O1 -g1 -fPIC $(SANITIZERS) -isystem $(PYTHON_HEADERS) -c $< -o $@

clean:
	rm -rf $(VENV) build dist src/*.egg-info $(KERNEL)/*.so

$(VENV)/.package: $(PACKAGE)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@echo "Installing, and compiling the C kernel. That takes about half a minute on two cores."
	$(BIN)/pip install -q --disable-pip-version-check -e .
	touch $@

# The extras are read from pyproject.toml, so that the kernel is not built again for each.
$(VENV)/.extra-%: $(VENV)/.package
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb')) \
		['project']['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/pip install -q --disable-pip-version-check -r $@.txt
	touch $@
