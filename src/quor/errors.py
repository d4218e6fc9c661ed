"""The root of the errors that are written for people to read."""


class QuorError(Exception):
    """A failure whose message is one line that names the cause and the way out."""
