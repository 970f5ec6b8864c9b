name: Nightly

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  nightly:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        check:
          - TANDEM_TEST_THOROUGH=1 .ci/run 1/4
          - TANDEM_TEST_THOROUGH=1 .ci/run 2/4
          - TANDEM_TEST_THOROUGH=1 .ci/run 3/4
          - TANDEM_TEST_THOROUGH=1 .ci/run 4/4
          # Claude Code changes most days, and Tandem relies on much that it does not promise.
          - .ci/newest
        include:
          - os: ubuntu-latest
            check: npm ci && npm run soak -- --turns 3000 --keep-going
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: ${{ matrix.check }}
