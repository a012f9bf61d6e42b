"""Stable digests of JSON values."""

import json
from hashlib import sha256
from typing import Any

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: Any) -> str:
    """SHA-256 in hex. Fingerprints in users' baselines rest on this exact encoding."""
    return sha256(_canonical(value).encode("ascii")).hexdigest()
