"""How a check fails."""


class CheckFailedError(Exception):
    """The adapted model is wrong. The message says how, and then what the user can do."""
