# Any Debian image with Python 3.11 or newer in its archive will do, such as your own mirror of this one.
ARG BASE=node:24-trixie-slim
FROM ${BASE}

# The package lists stay: `install` asks apt what a script's packages would resolve to.
# hadolint ignore=DL3008,DL3009,SC2046
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates git python-is-python3 python3-pip python3-venv tini $(command -v npx >/dev/null || echo npm) \
    && apt-get clean \
    && git config --system safe.directory /github/workspace

COPY requirements/action.txt requirements/image.txt /opt/mcp-gate/requirements/
RUN python3 -m venv /opt/mcp-gate/venv \
    && /opt/mcp-gate/venv/bin/pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/mcp-gate/requirements/action.txt -r /opt/mcp-gate/requirements/image.txt \
    && ln -s /opt/mcp-gate/venv/bin/uv /opt/mcp-gate/venv/bin/uvx /usr/local/bin/

COPY entrypoint.py LICENSE /opt/mcp-gate/
COPY mcp_gate /opt/mcp-gate/mcp_gate
RUN python3 -m compileall -q /opt/mcp-gate/mcp_gate

# The runner mounts HOME from the host, where caches that root owns would break its clean-up.
ENV MCP_GATE_CONTAINER=1 NPM_CONFIG_CACHE=/tmp/npm PIP_CACHE_DIR=/tmp/pip UV_CACHE_DIR=/tmp/uv \
    UV_PYTHON_INSTALL_DIR=/tmp/uv-python UV_TOOL_DIR=/tmp/uv-tools

# There is no USER, because GitHub mounts the workspace for root. tini passes on signals and collects dead servers.
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/mcp-gate/venv/bin/python", "-I", "/opt/mcp-gate/entrypoint.py"]
