"""Answering a query from one snapshot: evaluate, rank, quote and hint."""
