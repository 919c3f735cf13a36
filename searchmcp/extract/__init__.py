"""Bytes to documents: one driver for nesting and limits, and a reader for each format family."""
