"""The tools as both the MCP server and the commands offer them: names, arguments and wording."""
