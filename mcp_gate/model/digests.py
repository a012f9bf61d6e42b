"""Stable spellings and digests of JSON values."""

import json
from hashlib import sha256
from typing import Any

# TOML has dates, which JSON lacks.
canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str).encode


def digest(value: Any) -> str:
    """SHA-256 in hex. Fingerprints in users' baselines rest on this exact encoding."""
    return sha256(canonical_json(value).encode("ascii")).hexdigest()
