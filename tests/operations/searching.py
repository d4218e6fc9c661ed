"""Looks for a word in every file of a deployment, and in PostgreSQL's rows if it uses that."""

from tests.databases import on_postgresql, stored_bytes

MARKER = "zqxjkvmarker"  # a word that stemming leaves alone


def holding(home, text=MARKER):
    """The full-text index shortens a word by what it shares with the one before, so its end is sought."""
    try:
        files = [path for path in home.rglob("*") if path.is_file()]
        found = {path.relative_to(home).parts[0] for path in files if text[2:].encode() in path.read_bytes()}
    except FileNotFoundError:  # the server is at work
        return holding(home, text)
    return found | {"postgresql"} if on_postgresql() and text.encode() in stored_bytes() else found
