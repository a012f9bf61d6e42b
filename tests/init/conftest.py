import pytest


@pytest.fixture(autouse=True)
def installed_from_nowhere(monkeypatch):
    monkeypatch.setattr("mcp_gate.commands.init.start.installed_from", lambda: None)
