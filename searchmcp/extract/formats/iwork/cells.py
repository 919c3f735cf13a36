"""The cells of an iWork table. Rows are kept in tiles, as packed records that point into shared lists."""

import struct
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from searchmcp.errors import DamagedError
from searchmcp.extract.formats.iwork.iwa import Message, Objects
from searchmcp.extract.formats.iwork.storage import plain_text

# Fields of a table's model, of its data store, of a row, and of a format.
_STORE, _COLUMN_COUNT = 4, 7
_TILES, _STRINGS, _STYLES, _OLD_FORMATS, _RICH_TEXTS, _COMMENTS, _FORMATS = 3, 4, 5, 11, 17, 19, 22
_OLD_RECORDS, _OLD_OFFSETS, _RECORDS, _OFFSETS, _HAS_WIDE_OFFSETS = 3, 4, 6, 7, 8
_FORMAT_KIND, _PLACES, _CURRENCY_CODE, _HAS_SEPARATORS, _BASE, _BASE_PLACES = 1, 2, 3, 5, 8, 9
_NUMBER, _TEXT, _DATE, _BOOLEAN, _DURATION, _RICH_TEXT, _MONEY = 2, 3, 5, 6, 7, 9, 10
_DECIMAL_FORMAT, _CURRENCY_FORMAT, _PERCENT_FORMAT, _BASE_FORMAT = 256, 257, 258, 269
# More places than this stand for "as many as needed".
_MOST_PLACES = 30
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "THB": "฿", "INR": "₹", "KRW": "₩"}
_EPOCH = datetime(2001, 1, 1)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)

# A record has flags, then a value for each flag that is set, in this order. Unnamed ones are passed over.
_Layout = tuple[tuple[int, int, str], ...]
_LAYOUT: _Layout = (
    *((0x1, 16, "decimal"), (0x2, 8, "double"), (0x4, 8, "seconds"), (0x8, 4, "string"), (0x10, 4, "rich")),
    *((0x1FE0, 4, ""), (0x2000, 4, "format"), (0x4000, 4, "money format")),
)
# Until 2019.
_OLD_LAYOUT: _Layout = (
    *((0x2, 4, "style"), (0x80, 4, ""), (0xC00, 4, ""), (0x4, 4, "format"), (0x108, 4, ""), (0x200, 4, "rich")),
    *((0x3000, 4, ""), (0x10, 4, "string"), (0x20, 8, "double"), (0x40, 8, "seconds")),
)


class Cell(NamedTuple):
    shown: str
    # A number as it is stored, where its format shows another.
    stored: str = ""


class Table:
    def __init__(self, objects: Objects, model: Message) -> None:
        self._objects, self._model = objects, model
        self._store = model.message(_STORE)
        self._strings = {key: entry.text(3) for key, entry in self._list(_STRINGS)}
        self._rich_texts = {key: entry.reference(9) for key, entry in self._list(_RICH_TEXTS)}
        self._formats = {key: entry.message(6) for key, entry in self._list(_FORMATS)}
        self._old_formats = {key: entry.message(6) for key, entry in self._list(_OLD_FORMATS)}
        # What `rows` has met of struck-out text.
        self.struck: list[str] = []

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        """Each row that has cells, with its number from 1."""
        tiles = self._store.message(_TILES)
        # Older files list each tile's first row; in newer ones, tiles are of one size.
        first_rows = {node.number(2): node.number(1) for node in self._store.message(9).messages(1)}
        for tile in sorted(tiles.messages(1), key=lambda tile: first_rows.get(tile.number(1), tile.number(1) * 256)):
            first = first_rows.get(tile.number(1), tile.number(1) * (tiles.number(2) or 256))
            for row in sorted(self._objects[tile.reference(2)].messages(5), key=lambda row: row.number(1)):
                try:
                    yield first + row.number(1) + 1, self._cells(row)
                except (struct.error, LookupError, ArithmeticError, ValueError) as error:
                    raise DamagedError("a table's cells cannot be read") from error

    def comments_and_styles(self) -> list[int]:
        """A style may fill its cells with a picture."""
        return [*(entry.reference(10) for _, entry in self._list(_COMMENTS)), self._store.reference(_STYLES)]

    def _list(self, field: int) -> Iterator[tuple[int, Message]]:
        whole = self._objects[self._store.reference(field)]
        for segment in (whole, *map(self._objects.__getitem__, whole.references(4))):
            yield from ((entry.number(1), entry) for entry in segment.messages(3))

    def _cells(self, row: Message) -> list[Cell]:
        records, offsets = (_RECORDS, _OFFSETS) if _RECORDS in row else (_OLD_RECORDS, _OLD_OFFSETS)
        data, unit = row.raw(records), 4 if row.number(_HAS_WIDE_OFFSETS) else 1
        starts = struct.iter_unpack("<H", row.raw(offsets)[: 2 * self._model.number(_COLUMN_COUNT)])
        return [Cell("") if start == 0xFFFF else self._cell(data, start * unit) for (start,) in starts]

    def _cell(self, data: bytes, start: int) -> Cell:
        version = data[start]
        kind = data[start + 1 if version >= 4 else start + 2]
        values = _values(data, start)
        if kind == _TEXT:
            return Cell(self._strings[_key(values, "string")])
        if kind == _RICH_TEXT:
            payload = self._objects[self._rich_texts[_key(values, "rich")]]
            return Cell(plain_text(self._objects, self._objects[payload.reference(1)], self.struck))
        if kind in (_NUMBER, _MONEY):
            formats = self._formats if version >= 5 else self._old_formats
            return _number(_amount(values), formats.get(_key(values, "money format" if kind == _MONEY else "format")))
        if kind == _DATE:
            return Cell(date_text(_double(values["seconds"])))
        if kind == _DURATION:
            return Cell(str(timedelta(seconds=round(_double(values["double"])))))
        if kind == _BOOLEAN:
            return Cell("TRUE" if _double(values["double"]) else "FALSE")
        return Cell("")


def date_text(seconds: float) -> str:
    return str(_EPOCH + timedelta(seconds=round(seconds))).removesuffix(" 00:00:00")


def number_text(number: float | Decimal) -> str:
    """Without the noise that binary fractions leave past the fifteenth digit."""
    return f"{Decimal(f'{number:.15g}').normalize():f}"


def _values(data: bytes, start: int) -> dict[str, bytes]:
    version = data[start]
    (flags,) = struct.unpack_from("<L", data, start + (8 if version >= 5 else 4))
    position, values = start + (12 if version >= 2 else 8), {}
    for mask, size, name in _LAYOUT if version >= 5 else _OLD_LAYOUT:
        if flags & mask:
            values[name] = data[position : position + size]
            position += size * (flags & mask).bit_count()
    return values


def _key(values: dict[str, bytes], name: str) -> int:
    return int.from_bytes(values.get(name, b""), "little")


def _double(data: bytes) -> float:
    value: float = struct.unpack("<d", data)[0]
    return value


def _amount(values: dict[str, bytes]) -> Decimal:
    if "decimal" not in values:
        return Decimal(number_text(_double(values["double"])))
    # IEEE 754 decimal128: a sign bit, 14 bits of exponent, and 113 of coefficient.
    bits = int.from_bytes(values["decimal"], "little")
    exact = Decimal(bits & (1 << 113) - 1).scaleb((bits >> 113 & 0x3FFF) - 6176)
    return Decimal(number_text(-exact if bits >> 127 else exact))


def _number(amount: Decimal, style: Message | None) -> Cell:
    stored = f"{amount:f}"
    kind = style.number(_FORMAT_KIND) if style else 0
    if style and kind == _BASE_FORMAT and style.number(_BASE) == 10:
        # This is how a postcode keeps its leading zeros.
        shown = stored.zfill(min(style.number(_BASE_PLACES), _MOST_PLACES))
    elif style and kind in (_DECIMAL_FORMAT, _CURRENCY_FORMAT, _PERCENT_FORMAT):
        shown = _formatted(amount, style)
    else:
        return Cell(stored)
    is_same = kind != _PERCENT_FORMAT and stored.lstrip("-") in shown.replace(",", "") and not shown.startswith("0")
    return Cell(shown, "" if is_same or shown == stored else stored)


def _formatted(amount: Decimal, style: Message) -> str:
    kind, places = style.number(_FORMAT_KIND), style.number(_PLACES)
    size = abs(amount.scaleb(2) if kind == _PERCENT_FORMAT else amount)
    if _PLACES in style and places <= _MOST_PLACES:
        size = size.quantize(Decimal(1).scaleb(-places), context=_ROUNDING)
    digits = f"{size:,f}" if style.number(_HAS_SEPARATORS) else f"{size:f}"
    if kind == _CURRENCY_FORMAT:
        code = style.text(_CURRENCY_CODE)
        digits = (_SIGNS.get(code, f"{code} ") + digits).lstrip()
    return ("-" if amount < 0 else "") + digits + ("%" if kind == _PERCENT_FORMAT else "")
