"""The errors that users see without a traceback."""


class NewscapError(ValueError):
    """A fault in the user's input, settings or machine. The message says what to do about it."""


class StopBatch(NewscapError):
    """A fault that every other photo would meet too, such as a refused key."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
