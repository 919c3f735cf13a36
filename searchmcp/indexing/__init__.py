"""Keeping an index true to the disk: scan, compare, read in workers, and write."""
