"""DRIFT: how a server differs from what the lock approved."""
