"""The MCP server: translation and wording only."""
