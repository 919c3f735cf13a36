"""XPS and OpenXPS, which Windows prints to.

Like PDF they hold placed glyphs, not paragraphs. So they are converted, and the PDF reader finds the
columns, tables, footnote marks and scans.
"""

from collections.abc import Iterator

import pymupdf

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.office.office_properties import ooxml_properties
from searchmcp.extract.formats.office.package import guarded, open_package
from searchmcp.extract.formats.pdf import pdf
from searchmcp.extract.items import Item, Problem
from searchmcp.extract.source import Source


def read(source: Source) -> Iterator[Item]:
    converted, complaints = _as_pdf(source)
    yield from pdf.read(Source(f"{source.name}.pdf", converted, len(converted)))
    # A font, picture or page that is missing or broken is dropped, with only a warning.
    if "cannot" in complaints:
        yield Problem("damaged (a font, picture or page cannot be read, so text may be missing)")
    with open_package(source) as package:
        yield from guarded("the properties", ooxml_properties(package))


def _as_pdf(source: Source) -> tuple[bytes, str]:
    """The PDF, and what MuPDF found wrong, which it would otherwise print."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    pymupdf.TOOLS.reset_mupdf_warnings()
    try:
        with pymupdf.open(stream=source.read(), filetype="xps") as document:
            # `Document.convert_to_pdf` does this, and then prints the warnings whatever the settings.
            converted = pymupdf.JM_convert_to_pdf(document.this, 0, document.page_count - 1, 0)
            return converted, pymupdf.TOOLS.mupdf_warnings()
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise DamagedError("not an XPS file that can be opened") from error
