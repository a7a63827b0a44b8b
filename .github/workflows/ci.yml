name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - name: Install Rust
        run: |
          rustup toolchain install 1.96.0 --profile minimal \
            --component clippy,rustfmt --target wasm32-unknown-unknown
          rustup default 1.96.0
      - run: .ci/run
