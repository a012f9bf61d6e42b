# Both actions, run on this repository.
name: Action

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  container:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # A pull request is judged by the policy of its base commit.
          persist-credentials: false
      - name: Our own repository passes, with an honest server
        uses: ./
        id: passing
        with:
          mode: scan
          paths: .
          command: python examples/demo/notes_server.py --honest
      - name: A server with a lying tool fails
        uses: ./
        id: failing
        continue-on-error: true
        with:
          mode: scan
          working-directory: examples/demo
          name: notes
          command: python notes_server.py
      - name: The outputs say so
        shell: bash
        env:
          PASSING: ${{ steps.passing.outputs.status }} ${{ steps.passing.outputs.exit-code }}
          FAILING: ${{ steps.failing.outcome }} ${{ steps.failing.outputs.status }} ${{ steps.failing.outputs.exit-code }}
          SARIF: ${{ steps.failing.outputs.sarif-file }}
        run: |
          test "$PASSING" = "passed 0"
          test "$FAILING" = "failure failed 1"
          grep --quiet '"ruleId":"ACT-001"' "$SARIF"
          test -w "$SARIF"

  host:
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # A pull request is judged by the policy of its base commit.
          persist-credentials: false
      - name: Our own repository passes, with an honest server
        uses: ./host
        id: passing
        with:
          mode: scan
          paths: .
          command: python3 examples/demo/notes_server.py --honest
      - name: A server with a lying tool fails
        uses: ./host
        id: failing
        continue-on-error: true
        with:
          mode: scan
          working-directory: examples/demo
          name: notes
          command: python3 notes_server.py
      - name: The outputs say so
        shell: bash
        env:
          PASSING: ${{ steps.passing.outputs.status }} ${{ steps.passing.outputs.exit-code }}
          FAILING: ${{ steps.failing.outcome }} ${{ steps.failing.outputs.status }} ${{ steps.failing.outputs.exit-code }}
          SARIF: ${{ steps.failing.outputs.sarif-file }}
        run: |
          test "$PASSING" = "passed 0"
          test "$FAILING" = "failure failed 1"
          grep --quiet '"ruleId":"ACT-001"' "$SARIF"
          test -w "$SARIF"
