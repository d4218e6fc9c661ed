"""MCP servers, through the official SDK. It takes a second to import, so this is loaded on demand."""
