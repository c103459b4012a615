"""One module for each command of `kata`; cli.py lists them."""
