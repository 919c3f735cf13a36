"""Works round what Wine 8 lacks and Windows has. `scripts/check-windows` has Python import this at its start."""

import _winapi
import ntpath
import time

_MORE_DATA, _NOT_SUPPORTED = 234, 50
_TICKS_PER_SECOND = 64
_exact_time = time.time
_final_path = ntpath._getfinalpathname


def _final_path_at_any_length(path):
    """Wine cannot resolve a path of over 260 characters. Told "not supported", realpath goes on with its parent."""
    try:
        return _final_path(path)
    except OSError as error:
        if error.winerror == _MORE_DATA:
            error.winerror = _NOT_SUPPORTED
        raise


def _ticking_time():
    """Windows' clock moves in ticks and Wine's does not. Dask would wait for ever for its first tick."""
    return int(_exact_time() * _TICKS_PER_SECOND) / _TICKS_PER_SECOND


# Like the built-in function, a static method takes no `self` where a class holds it.
time.time = staticmethod(_ticking_time)
ntpath._getfinalpathname = _final_path_at_any_length
# Without this call, shutil copies in another way.
del _winapi.CopyFile2
