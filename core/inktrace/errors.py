"""Expected failures. Each message is one line, written for the user."""


class InktraceError(Exception):
    """The job cannot be done."""


class ReadError(InktraceError):
    """One document cannot be read. The others are still scored."""
