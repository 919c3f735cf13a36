"""PDF."""

from collections.abc import Iterator

import pymupdf

from searchmcp.errors import PasswordError
from searchmcp.extract.items import Item
from searchmcp.extract.source import Source
from searchmcp.model import Block


def read(source: Source) -> Iterator[Item]:
    pymupdf.TOOLS.mupdf_display_errors(False)
    with pymupdf.open(stream=source.read(), filetype="pdf") as document:
        if document.needs_pass:
            raise PasswordError
        for number in range(1, len(document) + 1):
            yield Block(document[number - 1].get_text(), f"p. {number}", number)
