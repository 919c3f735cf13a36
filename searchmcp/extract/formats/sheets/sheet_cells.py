"""The cells of Excel workbooks: by calamine, which knows their rows, where it fits in memory."""

from collections.abc import Iterator
from contextlib import contextmanager

import python_calamine
from python_calamine import CalamineError, CalamineWorkbook

from searchmcp.errors import DamagedError, PasswordError
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.sheets.sheet_text import row_blocks, sheet_place
from searchmcp.extract.source import Source
from searchmcp.model import Block


class DenseCells:
    """Opens the workbook on first use, since that loads all its strings."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._workbook: CalamineWorkbook | None = None

    def blocks(self, name: str) -> Iterator[Block]:
        """Fails, if it does, before it returns: the caller can still turn to another reader."""
        with _translated():
            if self._workbook is None:
                # Given a path, calamine would go by the extension.
                with self._source.open() as stream:
                    self._workbook = CalamineWorkbook.from_filelike(stream)
            sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
        return row_blocks(name, enumerate(sheet.iter_rows(), 1) if sheet.start else ())


def unnumbered_blocks(source: Source, kind: str, sheets: list[str]) -> Iterator[Block]:
    """Every sheet by office-oxide, which keeps only filled cells but does not tell their rows."""
    from searchmcp.extract.formats.office import oxide

    rest = "\n\n" + oxide.open_document(source.read(), kind).plain_text() + "\n"
    place = ""
    for name in sheets:
        before, found, after = rest.partition(f"\n\n{name}\n")
        if found:
            yield from _squeezed(before, place)
            place, rest = sheet_place(name), "\n" + after
    yield from _squeezed(rest, place)


def _squeezed(text: str, place: str) -> Iterator[Block]:
    return text_block(("\t".join(filter(None, line.split("\t"))) for line in text.split("\n")), place)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except python_calamine.PasswordError as error:
        raise PasswordError from error
    except CalamineError as error:
        raise DamagedError(str(error)) from error
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise DamagedError(str(error)) from error
