"""Each user's own files, which all their sessions can read."""
