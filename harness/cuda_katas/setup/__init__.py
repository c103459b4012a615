"""Finding or installing the tools, and building the harness with them."""
