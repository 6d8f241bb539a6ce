"""Turning any error into one line that still gives its cause."""

import traceback

# The library raises these with a message that is meant for its users.
_EXPLAINED = (ValueError, OSError, ImportError)


def _describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, _EXPLAINED) and str(error):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    place = f" (in {frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place


def one_line(error: BaseException) -> str:
    """Describe an error, and the one that it was raised from."""
    message = _describe(error)
    if error.__cause__ is not None and str(error.__cause__) not in message:
        message += f" Cause: {_describe(error.__cause__)}"
    return " ".join(message.split())
