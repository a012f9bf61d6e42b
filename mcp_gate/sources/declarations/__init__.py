"""Finding where a server's source declares its tools and prompts."""
