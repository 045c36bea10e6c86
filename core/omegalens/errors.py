"""The one error that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause and the cure, in plain text."""


class TransientError(InputError):
    """The machines failed, and the same input may succeed another time."""
