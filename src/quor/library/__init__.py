"""Each user's own files, which all their sessions can read."""

from quor.library.library import Library, LibraryEntry, LibraryLimits

__all__ = ["Library", "LibraryEntry", "LibraryLimits"]
