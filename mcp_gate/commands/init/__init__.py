"""Look at a repository, and write its settings and workflow."""
