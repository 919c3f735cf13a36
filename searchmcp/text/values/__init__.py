"""Recognises numbers and dates, in documents and in queries alike. It reads what `fold_for_analysis` gives."""
