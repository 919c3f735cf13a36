"""Lasting local full-text search over a person's documents."""

__version__ = "0.1.0"
