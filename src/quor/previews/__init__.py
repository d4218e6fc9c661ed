"""Web apps, live and shared."""
