"""Readers that keep positions, and the formats that we store."""
