import re
from importlib import import_module

import pytest
import yaml

from mcp_gate.gate.catalogue import FILE_READERS
from tests.github.runner import ROOT

(HOOK,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
GLOBS = [glob for family in FILE_READERS.values() for glob in import_module(f"mcp_gate.checks.{family}.files").GLOBS]


@pytest.mark.parametrize("glob", [*GLOBS, "mcp-captures/*.json"])
def test_the_hook_is_given_every_file_that_check_would_find(glob):
    file = glob.replace("**", "a/b").replace("*", "name")
    assert all(re.search(HOOK["files"], path) for path in (file, f"packages/{file}", file.upper()))


@pytest.mark.parametrize("file", ["package.json", "mcp.json", "x.mcp.json", ".mcp.json.bak", "docs/settings.json"])
def test_the_hook_is_given_no_other_file(file):
    assert not re.search(HOOK["files"], file)
