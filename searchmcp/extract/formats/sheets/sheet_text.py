"""A sheet's cells as text, one line a row, whichever format they came from."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta

from searchmcp.extract.formats.office.outline import text_block
from searchmcp.model import Block

# calamine keeps every cell between a sheet's corners, filled or not, at some 32 bytes each.
MAX_DENSE_CELLS = 4_000_000
BLOCK_CHARACTERS = 64_000
MAX_BLANK_ROWS = 20

_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
# A font, a colour, a size, or one letter for a section, a style or a field such as the page number.
_HEADER_CODE = re.compile(r'&("[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|.)')
_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")


def sheet_place(name: str, detail: str = "") -> str:
    return f"sheet {name}, {detail}" if detail else f"sheet {name}"


def row_blocks(sheet: str, rows: Iterable[tuple[int, Iterable[object]]]) -> Iterator[Block]:
    """`rows` are (number, values). The lines of a block stand for consecutive rows."""
    lines: list[str] = []
    first = size = 0
    for number, values in rows:
        line = "\t".join([v if type(v) is str else cell_text(v) for v in values if v != ""])
        if not line or line.isspace():
            continue
        gap = number - first - len(lines)
        if lines and (size > BLOCK_CHARACTERS or not 0 <= gap <= MAX_BLANK_ROWS):
            yield _block(sheet, first, lines)
            lines = []
        if lines:
            lines += [""] * gap
        else:
            first, size = number, 0
        lines.append(_LINE_BREAK.sub(" ", line))
        size += len(line)
    if lines:
        yield _block(sheet, first, lines, end="\n\n")


def cell_text(value: object) -> str:
    if isinstance(value, float):
        # Excel shows 15 digits, which hides the noise of binary fractions.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, time):
        return value.isoformat("seconds")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def comment_block(sheet: str, text: str, row: int | None = None) -> Iterator[Block]:
    if line := " ".join(text.split()):
        yield Block(f"{line}\n\n", sheet_place(sheet, "comment"), line=row, unit="row", aside=True)


def aside_block(sheet: str, detail: str, texts: Iterable[str]) -> Iterator[Block]:
    return text_block(dict.fromkeys(texts), sheet_place(sheet, detail), aside=True)


def header_block(sheet: str, headers: Iterable[str]) -> Iterator[Block]:
    """Excel's page headers and footers, without their codes."""
    return aside_block(sheet, "header or footer", (_HEADER_CODE.sub(_decoded, text) for text in headers))


def unescaped(text: str) -> str:
    """XLSX writes control characters as _x000D_."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


def _decoded(code: re.Match[str]) -> str:
    if code[1] == "&":
        return "&"
    return " " if code[1] in "LCRPNDTFAZG" else ""


def _block(sheet: str, first: int, lines: list[str], end: str = "\n") -> Block:
    return Block("\n".join(lines) + end, sheet_place(sheet), line=first, unit="row")
