"""Orders planted in the text that a server shows to a model."""
