"""Why reading stopped, in words for the user: the document's fault, the disk's, or ours."""

import errno

from searchmcp.errors import DamagedError, OwnFaultError, ReadError, TooLargeError, UnsupportedError

# Damage makes libraries seek to impossible offsets. Any other errno is the disk's doing.
_ERRNOS_OF_DAMAGE = (None, errno.EINVAL, errno.EOVERFLOW, errno.ESPIPE)
# Parsers meet bad bytes with errors of value, index and key, and with their own. These come from bad code.
_BUGS = (AttributeError, TypeError, NameError, AssertionError, SyntaxError, SystemError, ImportError)
_DETAIL_CHARACTERS = 120


def is_about_content(error: BaseException) -> bool:
    """False for a fault of the disk, which may pass, and for the process being told to end."""
    if isinstance(error, OSError):
        return error.errno in _ERRNOS_OF_DAMAGE
    return isinstance(error, Exception) or _is_panic(error)


def explained(error: BaseException) -> ReadError:
    """A failure of our own is logged too."""
    if isinstance(error, ReadError):
        return error
    if isinstance(error, MemoryError):
        return TooLargeError("not enough memory to read it")
    if isinstance(error, ModuleNotFoundError):
        return UnsupportedError(f"needs the Python library {error.name or error}, which is not installed")
    # By exact type: XML parsers derive their errors from SyntaxError.
    if type(error) in _BUGS or isinstance(error, NameError) or _is_panic(error):
        log_fault(error)
        return OwnFaultError(type(error).__name__)
    detail = " ".join(str(error).split()).encode(errors="replace").decode()
    return DamagedError(detail[:_DETAIL_CHARACTERS] or type(error).__name__)


def log_fault(error: BaseException) -> None:
    """Log where it happened, but not its message, which can quote the document."""
    import logging
    import traceback

    frames = "".join(traceback.format_tb(error.__traceback__))
    message = "searchmcp failed.\nTraceback (most recent call last):\n%s%s"
    logging.getLogger(__name__).error(message, frames, type(error).__name__)


def _is_panic(error: BaseException) -> bool:
    """A panic in a library written in Rust is no `Exception`, and has no class that can be imported."""
    return type(error).__name__ == "PanicException"
