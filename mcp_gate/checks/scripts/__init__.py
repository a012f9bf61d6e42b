"""DEP: the dependencies of gh-aw script tools, held against their code and against a real install."""
