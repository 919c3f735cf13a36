"""Internet mail."""
