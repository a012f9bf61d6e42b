"""Selects rules, runs them, locates and accepts findings, and decides."""
