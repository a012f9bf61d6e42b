"""One driver for each package manager."""
