# mcp-gate's settings for its own repository.
version: 1
exclude: [/.cache, /build, /tests]
servers:
  notes:
    command: [python3, examples/demo/notes_server.py, --honest]
    drift: report
