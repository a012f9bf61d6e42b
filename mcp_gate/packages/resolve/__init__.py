"""Finding the exact version that a selector stands for today, without running any of the package's code.

A selector may come from a pull request, so none is ever passed where a tool could take it for an option.
"""
