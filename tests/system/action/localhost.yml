on: push
jobs:
  host:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: server
        run: |
          PYTHONPATH=examples/demo python3 notes_over_http.py >>"$GITHUB_OUTPUT"
          echo "$PATH" >"$RUNNER_TEMP/path"
          echo 'raise SystemExit(99)' | tee venv.py pip.py ensurepip.py >json.py
      - uses: ./host
        with:
          mode: capture
          name: notes
          url: ${{ steps.server.outputs.url }}
          captures: handed over
      - uses: ./host
        id: gate
        continue-on-error: true
        with:
          captures: handed over
          sarif-file: out/notes.sarif
          select: |
            ACT-001
            ACT-002
      - run: |
          test "$PATH" = "$(cat "$RUNNER_TEMP/path")"
          test -s out/notes.sarif
          echo 'gave ${{ steps.gate.outputs.status }} ${{ steps.gate.outputs.findings }} ${{ steps.gate.outputs.sarif-file }}'
