name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  suite:
    name: Quick tests (${{ matrix.os }}, ${{ matrix.python }})
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
        include:
          - { os: ubuntu-24.04-arm, python: "3.14" }
          - { os: windows-11-arm, python: "3.14" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      DRAUGHTS_CORE_KERNEL: required
      DRAUGHTS_CORE_COMPILER: ${{ startsWith(matrix.os, 'windows') && 'clang-cl' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --prefer-binary ".[test]"
      - run: python -m pytest -q -n auto -m "not slow"
        env:
          DRAUGHTS_CORE_BACKEND: c
      - run: python -m pytest -q -n auto -m "not slow"
        env:
          DRAUGHTS_CORE_BACKEND: python

  msvc:
    name: Build from source with MSVC
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.14"
      - run: python -m pip install --prefer-binary ".[test]"
      - run: python -m pytest -q -n auto -m "not slow"
        env:
          DRAUGHTS_CORE_BACKEND: c

  checks:
    name: Slow tests, linters, manual and sanitizers
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      DRAUGHTS_CORE_KERNEL: required
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: make test-slow lint cross-compile docs sanitize dist
