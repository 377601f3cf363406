"""How a command refuses a wrong call."""


class UsageError(Exception):
    """Its message is shown, and the exit status is 2."""
