"""Showing a result in the terminal."""
