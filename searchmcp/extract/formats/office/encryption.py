"""Word, Excel and PowerPoint files that need a password, opened by msoffcrypto-tool in memory."""

import io
from collections.abc import Callable, Iterator

from searchmcp.errors import PasswordError
from searchmcp.extract import passwords
from searchmcp.extract.items import Item
from searchmcp.extract.source import Source

# Excel locks a workbook with this when only its structure is protected, and opens it without asking.
_EXCEL_DEFAULT = "VelvetSweatshop"


def unlocking(read: Callable[[Source], Iterator[Item]], source: Source) -> Iterator[Item]:
    """What `read` finds in the file, or in its decrypted copy if `read` refuses it at once as locked."""
    items = read(source)
    try:
        first = next(items, None)
    except PasswordError:
        yield from read(_decrypted(source))
        return
    if first is not None:
        yield first
        yield from items


def _decrypted(source: Source) -> Source:
    data = source.read()
    for password in (*passwords.candidates(), _EXCEL_DEFAULT):
        if plain := _opened_with(password, data):
            return Source(source.name, plain, len(plain), source.cores)
    raise PasswordError


def _opened_with(password: str, data: bytes) -> bytes:
    import msoffcrypto  # type: ignore[import-untyped]

    plain = io.BytesIO()
    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(data))
        # The older formats always check the password, and take no such argument.
        file.load_key(password=password, **({"verify_password": True} if file.format == "ooxml" else {}))
        file.decrypt(plain)
    # Besides its own errors it lets through those of a wrong key's garbage. None may show the password.
    except Exception:
        return b""
    return plain.getvalue()
