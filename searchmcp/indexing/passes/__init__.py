"""The passes of indexing: extract, analyse and OCR.

Each finds what is pending in the index itself, has a pure function of it worked out by the executor, and
stores the results as they come. So a pass can be dropped at any commit, and a later job goes on from there.
"""
