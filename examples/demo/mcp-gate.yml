version: 1
servers:
  git:
    command: [mcp-server-git]
  notes:
    command: [python, notes_server.py]
    source: .
