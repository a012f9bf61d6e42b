import pytest

from tests.github.runner import Runner


@pytest.fixture
def runner(gate, tmp_path):
    return Runner(gate.folder, tmp_path / "runner")
