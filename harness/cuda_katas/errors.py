"""The one exception that reaches the user as a message."""


class KataError(Exception):
    """Nothing could be judged: bad usage, or a fault in the set-up. The command exits with 2."""
