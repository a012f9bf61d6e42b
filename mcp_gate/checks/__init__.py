"""The rule families. None imports another."""
