"""MCP clients: adding the server to their configuration, and answering their hooks."""
