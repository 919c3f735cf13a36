"""Typed text to a tree, and the tree bound to an index's vocabulary. Pure: knows no FTS5."""
