"""A table of results as a file to hand on: `gathering` makes its rows, and a writer lays them out."""
