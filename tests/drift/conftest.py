import pytest

from tests.support.samples import capture

CAPTURE = "mcp-captures/notes.json"


@pytest.fixture
def drift(gate):
    """The DRIFT findings of a server that was locked with the members `before`, and now has `after`."""

    def between(before, after):
        gate.write(CAPTURE, {**capture("notes"), **before})
        assert gate.check("--select", "DRIFT", "--write-lock", "mcp-gate.lock").code == 0
        assert gate.check("--select", "DRIFT").findings() == []
        gate.write(CAPTURE, {**capture("notes"), **after})
        return gate.check("--select", "DRIFT").findings()

    return between
