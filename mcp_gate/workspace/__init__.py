"""Finding, reading and writing files; Git."""
