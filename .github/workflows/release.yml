# A tag such as v1.2.3 publishes the image to this repository's packages, and the wheel as a release.
# The repository variable IMAGE_REGISTRY holds the host of your GitHub's container registry.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The tag is the package's version
        run: grep --quiet --fixed-strings --line-regexp "__version__ = \"${GITHUB_REF_NAME#v}\"" mcp_gate/__init__.py
      - run: make lint test
      - run: .venv/bin/python -m build
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write # to make the release
      packages: write # to push the image
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build the image, and scan a server with it
        run: |
          docker build --tag mcp-gate --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm --volume "$PWD:/github/workspace" --workdir /github/workspace \
            --env INPUT_MODE=scan --env INPUT_COMMAND="python examples/demo/notes_server.py --honest" mcp-gate
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - name: Publish
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          GH_TOKEN: ${{ github.token }}
        run: |
          image=${REGISTRY:?Set the repository variable IMAGE_REGISTRY}/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker tag mcp-gate "$image"
          docker push "$image"
          pinned=$(docker inspect --format '{{index .RepoDigests 0}}' "$image")
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes \
            --notes "To skip building the image in each job, write \`uses: docker://$pinned\`."
