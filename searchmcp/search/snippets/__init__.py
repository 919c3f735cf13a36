"""Choosing, cutting and citing quotes."""
