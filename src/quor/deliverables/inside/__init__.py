"""Modules that run inside a sandbox, with the toolkit. `scripts.py` takes them there."""
