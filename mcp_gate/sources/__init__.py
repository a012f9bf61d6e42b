"""Parsing program code."""
