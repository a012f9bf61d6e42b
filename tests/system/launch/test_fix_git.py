"""`fix` with the real Git and a repository on disk."""

import json

import pytest

from mcp_gate.packages.resolve.git import git_commit
from mcp_gate.packages.resolve.tools import Unresolved
from tests.launch.samples import entry
from tests.support.command import Gate
from tests.support.programs import require


@pytest.fixture
def upstream(tmp_path):
    require("git")
    repository = Gate(tmp_path / "upstream")
    repository.folder.mkdir()
    commits = [repository.commit() for _ in range(3)]
    repository.git("tag", "--annotate", "--no-sign", "--message", "Release", "v1.2.0", commits[1])
    repository.git("branch", "feature/x", commits[1])
    repository.git("branch", "both", commits[1])
    repository.git("tag", "--no-sign", "both", commits[2])
    return repository.folder.as_uri(), commits


def test_refs(gate, upstream):
    url, (first, second, head) = upstream
    refs = {"": head, "#v1.2.0": second, "#feature/x": second, "#semver:^1": second, f"#{first[:8]}": first}
    servers = {f"npm{ref}": entry(f"npx git+{url}{ref}") for ref in refs}
    gate.write(".mcp.json", servers | {"uv": entry(f"uvx git+{url}@v1.2.0#subdirectory=s")})
    assert gate.run("fix").code == 0
    expected = [*(f"git+{url}#{commit}" for commit in refs.values()), f"git+{url}@{second}#subdirectory=s"]
    assert [server["args"][0] for server in json.loads(gate.read(".mcp.json")).values()] == expected


@pytest.mark.parametrize(("ref", "reason"), [("both", "both have"), ("absent", "no such"), ("--help", "no such")])
def test_refs_that_are_left(upstream, ref, reason):
    with pytest.raises(Unresolved, match=reason):
        git_commit(upstream[0], ref)


@pytest.mark.parametrize("address", ["--version", "ext::true", "ssh://-V/notes", "ssh://-V@127.0.0.1/notes"])
def test_an_address_is_never_an_option_or_a_command(address):
    with pytest.raises(Unresolved, match="not one that we give to Git"):
        git_commit(address, "main")
