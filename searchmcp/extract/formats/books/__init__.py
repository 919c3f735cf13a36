"""Kindle books and XPS print files."""
