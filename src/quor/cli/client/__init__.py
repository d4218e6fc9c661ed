"""What the commands that call the HTTP API share. They do the same here as against a server."""
