"""Serving the tools: MCP over stdio, SSE and streamable HTTP."""

import os

# On import, fastmcp would read a `.env` from whatever folder the client started us in.
os.environ["FASTMCP_ENV_FILE"] = ""
