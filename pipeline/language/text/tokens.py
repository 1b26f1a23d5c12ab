"""The ids that every vocabulary starts with."""

PAD, UNKNOWN, START, END = range(4)
NEVER_WRITTEN = (PAD, UNKNOWN, START)
