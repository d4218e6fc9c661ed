"""The root of the errors that are written for people to read."""


class QuorError(Exception):
    """A failure whose message is one line that names the cause and the way out."""


class NotFound(QuorError):
    """It does not exist, or the caller may not know that it does."""


class Forbidden(QuorError):
    """The caller may know of it, and may not do this to it."""


class Conflict(QuorError):
    """It cannot be done in the state that things are in."""


class TooLarge(QuorError):
    """It is past a limit, which the message names."""
