"""Quor Sandbox: a self-hosted AI coworker."""
