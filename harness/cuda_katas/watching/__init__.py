"""Bare `kata`: the screen that checks an answer each time it is saved."""
