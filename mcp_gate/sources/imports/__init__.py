"""What a piece of code imports, from a parse of it."""
