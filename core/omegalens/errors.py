"""The errors whose messages are written for users."""


class InputError(ValueError):
    """Bad input. The message names the cause and the cure, in plain text."""


class TransientError(InputError):
    """A worker or a connection failed. The same input may succeed another time."""
