"""ACT: whether the hints that a tool declares agree with what it says that it does."""
