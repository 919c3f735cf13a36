"""Finding what has changed on disk.

File events do not cross Docker Desktop mounts or network drives, so changes are found by `stat`.
"""
