"""Serving the tools: MCP over stdio, SSE and streamable HTTP, and the plain routes."""
