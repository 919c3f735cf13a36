"""What is made of a set of matches: counts, top documents, groups and passages."""
