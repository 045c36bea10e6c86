"""What a visitor is told of an exception."""

import logging

from omegalens import memory
from omegalens.errors import InputError, TransientError


def problem_of(error: Exception, cure: str) -> InputError:
    """Bad input is quoted. A fault is logged, and the visitor gets the `cure`."""
    if isinstance(error, InputError):
        return error.with_traceback(None)  # whose frames hold the data
    if isinstance(error, MemoryError):
        return TransientError(memory.OUT_OF_MEMORY)
    logging.getLogger("omegalens").error("A fault in omegalens", exc_info=error)
    return TransientError(
        f"This ran into a fault in omegalens; the server's log has the details. {cure}"
    )
