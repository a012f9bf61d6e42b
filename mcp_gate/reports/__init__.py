"""One function for each output format."""
