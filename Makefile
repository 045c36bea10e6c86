PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-quick lint check-wheel check-image check-browsers lock

# Options go in ARGS, as in: make run ARGS="--port 8600"
run: .venv/installed
	$(BIN)/omegalens $(ARGS)

test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal $(ARGS)

QUICK := lvq posterior linear preprocessing resampling validation io figures lessons
test-quick:
	$(MAKE) --no-print-directory test ARGS="$(addprefix tests/,$(QUICK)) $(ARGS)"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=. $(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile

check-wheel: .venv/installed-dev
	$(BIN)/python -m scripts.check_install $(ARGS)

check-image: .venv/installed-dev
	$(BIN)/python -m scripts.check_image

# One browser alone, as in: make check-browsers ARGS=firefox
check-browsers: .venv/installed-dev
	$(BIN)/python -m pip install --disable-pip-version-check --quiet selenium==4.51.0
	xvfb-run --auto-servernum $(BIN)/python -m scripts.check_browsers $(ARGS)

# Run this on Linux with the Dockerfile's version of Python.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install -r requirements.txt
	{ head -n 1 requirements-lock.txt; build/lock/bin/pip freeze --exclude-editable; } > build/pins
	mv build/pins requirements-lock.txt

# pip is the target, since a venv that failed halfway has a python but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null || { \
		echo "omegalens needs Python 3.11 to 3.14, but $(PYTHON) gives: $$($(PYTHON) -V 2>&1)"; \
		echo "Install one of those and name it, as in: make run PYTHON=python3.12"; exit 1; } >&2
	@case $$($(PYTHON) -c 'import platform as p, sysconfig as s; print(s.get_platform() + p.machine())') in \
		macosx*x86_64 | win-arm64*) \
		echo "Some dependencies have no wheels for Intel Macs or Windows on ARM. Use Docker there:"; \
		echo "see docs/deployment.md. On Apple silicon, use a Python built for it."; exit 1;; esac >&2
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt
	@touch $@

.venv/installed-dev: $(wildcard requirements*.txt) pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements-dev.txt
	@touch .venv/installed $@
