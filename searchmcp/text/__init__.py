"""Folding, tokens, sentences, numbers and dates. Pure functions that keep offsets."""
