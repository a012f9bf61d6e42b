# All that a repository needs to use organisation.yml. ORGANISATION/workflows is a placeholder for where you keep it.
name: mcp-gate

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions: {}

jobs:
  gate:
    permissions:
      contents: read
    uses: ORGANISATION/workflows/.github/workflows/organisation.yml@v1
