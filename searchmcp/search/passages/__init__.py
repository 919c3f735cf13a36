"""Ranking passages for plain words.

`terms` weighs the words. `seeds` finds, from their positions alone, where they stand thickest. `cutting` reads the
passage around each such place, `scoring` judges its text, and `ranker` gives out the best so far as it reads on.
"""
