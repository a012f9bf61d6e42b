# mcp-gate's settings for its own repository.
version: 1
exclude: [/.cache, /build, /tests]
