"""The index file. All SQL lives here, and SQLite's errors become ours at this edge."""
