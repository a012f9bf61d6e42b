"""Tools, prompts and resources that are not as the specification defines them."""
