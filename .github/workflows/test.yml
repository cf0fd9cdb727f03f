name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHON: python
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The stage `windows` runs Wine in a Debian root, which needs root.
          - runner: ubuntu-24.04
            command: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" tests/run all
          - runner: ubuntu-24.04
            command: rustup toolchain install 1.94 --profile minimal && cargo +1.94 check --locked --workspace
          # The behaviour tests read /proc, so the other systems run the unit tests and the installed packages.
          - runner: macos-15
            command: cargo test --locked --package towline --features boundary --lib && tests/packages/run
          - runner: windows-2025
            command: cargo test --locked --package towline --features boundary --lib && tests/packages/run python node rust
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: ${{ matrix.command }}
