version: 1
fail-on: medium
ignore: [CONF-008]
severity: {ROB-001: low}
exclude: ["vendor/**"]
accept:
  - {rule: no-scope-constraint, subject: notes, item: delete_note, reason: Titles are free text, expires: 2027-03-01}
allowed-servers: ["npm:@acme/*", "https://mcp.acme.example"]
verbs: {destroy: [shred]}
mcpdesc-spec: "0.8.0"
install: true
servers:
  notes:
    command: [python, notes_server.py]
    env: {NOTES_TOKEN: "${NOTES_TOKEN}", LOG_LEVEL: quiet}
    timeout: 30
    probe: {arguments: {read_note: {title: shopping}}}
    description-file: notes.mcpdesc.yaml
  tracker:
    url: https://mcp.acme.example/mcp
    headers: {Authorization: "Bearer ${TRACKER_TOKEN}"}
    optional: true
    drift: report
