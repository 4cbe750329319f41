name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        node: [20, 22]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci --ignore-scripts
      - run: npm test

      - if: runner.os == 'Windows'
        uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - if: runner.os == 'Windows'
        run: npm run test:windows

      - if: runner.os == 'Linux' && matrix.node == 22
        run: npm run lint && npm run typecheck
