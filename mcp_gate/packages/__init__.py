"""Resolving and installing packages."""
