"""Rough treatment of real servers. Each trial raises if a promise breaks, and else returns what it saw."""
