"""The classes of sarif-om, loaded one at a time, and their JSON.

`import sarif_om` builds some fifty attrs classes, which takes longer than checking a small server. Each class is
a self-contained module, so we run only the modules that a report uses, and leave `sys.modules` as it is.
"""

import json
import re
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

_PACKAGE = "sarif_om"


def _load(name: str) -> Any:
    package = find_spec(_PACKAGE)
    module_name = _PACKAGE + "." + re.sub("([A-Z])", r"_\1", name).lower()
    spec = package and PathFinder.find_spec(module_name, package.submodule_search_locations)
    if spec is None or spec.loader is None:
        # Another layout, or a bundled application: take the slow, ordinary way.
        return getattr(import_module(_PACKAGE), name)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name)


class _Classes:
    def __getattr__(self, name: str) -> Any:
        loaded = vars(self)[name] = _load(name)
        return loaded


om = _Classes()


@cache
def _fields(cls: Any) -> tuple[tuple[str, str, Any], ...]:
    """Each field's name in Python and in SARIF, and the value for which it is left out."""
    fields = []
    for field in cls.__attrs_attrs__:
        default = field.default.factory() if hasattr(field.default, "factory") else field.default
        # An absent level is inherited from the rule, so it is always written.
        fields.append((field.name, field.metadata["schema_property_name"], None if field.name == "level" else default))
    # The specification asks for the version first, so that a reader can tell what follows.
    return tuple(sorted(fields, key=lambda field: field[1] not in ("version", "$schema")))


def _members(instance: Any) -> dict[str, Any]:
    values, cls = vars(instance), instance.__class__
    return {key: value for name, key, absent in _fields(cls) if (value := values[name]) not in (absent, None)}


encode = json.JSONEncoder(default=_members, check_circular=False, separators=(",", ":")).encode
