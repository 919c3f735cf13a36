"""Opens a PDF with PyMuPDF, which otherwise prints what it finds wrong to standard output."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pymupdf
from pymupdf import mupdf

from searchmcp.errors import DamagedError, PasswordError
from searchmcp.extract import passwords
from searchmcp.extract.source import Source

_BYTES_IN_MEMORY = 8 << 20


@contextmanager
def opened(source: Source) -> Iterator[pymupdf.Document]:
    """The document. One that only forbids copying or printing opens like any other."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    with _open(source) as document:
        if document.needs_pass and not any(map(document.authenticate, passwords.candidates())):
            raise PasswordError
        try:
            yield document
        finally:
            complaints()
            # MuPDF would keep up to 256 MB of this file's fonts and pictures.
            if source.size > _BYTES_IN_MEMORY:
                pymupdf.TOOLS.store_shrink(100)


def complaints() -> str:
    """What MuPDF has found wrong since the last call."""
    store = pymupdf.JM_mupdf_warnings_store
    said = "\n".join(store)
    store.clear()
    return said


def entry(dictionary: Any, path: str) -> Any:
    """The object at a path such as "Root/Names". Where there is none, its `m_internal` is empty."""
    return mupdf.pdf_dict_getp(dictionary, path)


def string(dictionary: Any, path: str) -> str:
    return storable(mupdf.pdf_to_text_string(entry(dictionary, path)))


def storable(text: str) -> str:
    """MuPDF hands over bytes that are not UTF-8 as lone surrogates."""
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def _open(source: Source) -> Iterator[pymupdf.Document]:
    try:
        if source.size <= _BYTES_IN_MEMORY:
            with pymupdf.open(stream=source.read(), filetype="pdf") as document:
                yield _checked(document)
        else:
            with source.path() as path, _open_path(path) as document:
                yield _checked(document)
    except pymupdf.FileDataError as error:
        raise DamagedError("not a PDF that can be opened") from error


def _open_path(path: str) -> pymupdf.Document:
    # MuPDF takes only names that are UTF-8.
    if storable(path) == path:
        return pymupdf.open(path, filetype="pdf")
    with open(path, "rb") as stream:
        return pymupdf.open(stream=stream.read(), filetype="pdf")


def _checked(document: pymupdf.Document) -> pymupdf.Document:
    # MuPDF goes by the content, and would lay out a text file as if it were pages.
    if not document.is_pdf:
        raise DamagedError("not a PDF")
    return document
