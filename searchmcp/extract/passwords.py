"""The passwords that the user lists for locked documents. They never go into a log, a reply or an index."""

import os

from searchmcp.extract.decode import decode

VARIABLE = "SEARCHMCP_PASSWORDS_FILE"


def candidates() -> tuple[str, ...]:
    """The lines of the passwords file, in order. None where no file is named, or it cannot be read.

    The file is read at each call, which only a locked document causes, so an edit counts at once.
    """
    try:
        with open(os.path.expanduser(os.environ.get(VARIABLE, "")), "rb") as file:
            lines = decode(file.read()).split("\n")
    except OSError:
        return ()
    # A space at either end may be part of the password, or left by accident: both are tried.
    return tuple(dict.fromkeys(spelling for line in lines for spelling in (line, line.strip()) if spelling))
