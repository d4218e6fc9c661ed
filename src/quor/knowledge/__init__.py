"""Company knowledge: sources, their sync, and search."""
