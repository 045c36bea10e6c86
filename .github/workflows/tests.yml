# The README's test command on each system. Tests that need a missing browser or data set skip.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Test with make
        if: runner.os != 'Windows'
        run: make test
      - name: Test without make
        if: runner.os == 'Windows'
        shell: cmd
        run: |
          py -3.13 -m venv .venv
          .venv\Scripts\python -m pip install -r requirements-dev.txt
          .venv\Scripts\python -m pytest -n 2
