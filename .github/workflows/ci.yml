name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  tests:
    name: Tests
    runs-on: ubuntu-latest
    # The tests take PHP and Laravel from Debian's packages.
    container: python:3.11-trixie # zizmor: ignore[unpinned-images]
    timeout-minutes: 60
    permissions:
      contents: read # to check out
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # one test installs from this clone
          persist-credentials: false
      # The tests hide git's own settings, and with them any `safe.directory`.
      - run: chown -R "$(id -u)" .
      - run: .ci/run

  action:
    name: Action on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    permissions:
      contents: read # to check out, and to fetch the base
      pull-requests: write # for the comment
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check this change
        id: own
        uses: ./ # zizmor: ignore[self-repository]
        continue-on-error: true # an edit to the example or to a stub may close the gate
      - name: It reached a verdict
        env:
          REPORT: ${{ steps.own.outputs.report }}
        run: test -s "$REPORT"
      - name: Commit the example's breaking edit
        run: bash .github/example-push.sh
      - name: Check that edit
        id: example
        uses: ./ # zizmor: ignore[self-repository]
        continue-on-error: true
        env:
          BASH_ENV: ${{ runner.temp }}/example-push.env
        with:
          path: example-project
      - name: It closed the gate
        env:
          OUTCOME: ${{ steps.example.outcome }}
          BLOCKING: ${{ steps.example.outputs.blocking }}
        run: test "$OUTCOME $BLOCKING" = "failure 1"
