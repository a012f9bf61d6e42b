# One workflow for hundreds of repositories. Keep it in a central repository, and either require it with a ruleset
# or call it as organisation-caller.yml does. The policy is written here, where no checked repository can edit it.
# OWNER/mcp-gate is a placeholder: put the repository that you take mcp-gate from, and pin it to a commit.
name: mcp-gate for the organisation

on:
  workflow_call:
    inputs:
      captures-artifact:
        description: The caller's captures. A repository that names servers needs these, or committed ones.
        type: string
        default: ""
  pull_request:
  merge_group:

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # A pull request is judged by the policy of its base commit.
          persist-credentials: false
      - name: Write the policy, outside the checkout
        run: |
          cat >"$RUNNER_TEMP/mcp-policy.yml" <<'POLICY'
          version: 1
          fail-on: high
          allowed-servers:
            - "npm:@acme/*"
            - "pypi:mcp-server-git"
            - "https://mcp.acme.example"
          POLICY
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        if: ${{ inputs.captures-artifact }}
        with:
          name: ${{ inputs.captures-artifact }}
          path: ${{ runner.temp }}/mcp-captures
      - uses: OWNER/mcp-gate/host@v0.1.0
        with:
          captures: ${{ inputs.captures-artifact && format('{0}/mcp-captures', runner.temp) || '' }}
          policy: ${{ runner.temp }}/mcp-policy.yml
          allow-empty: true # Most repositories have nothing to check.
          # A maintainer approves a weaker policy with this label, and again after each push.
          accept-policy-change: ${{ github.event.label.name == 'mcp-policy-approved' }}
