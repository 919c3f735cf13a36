"""Calendars and contact cards: a block for each event, task or contact, cited by its title.

Values are given without their property names, which would match every entry. Properties are
left out by name rather than taken by name, so that a program's own fields are found.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import partial

from searchmcp.extract.formats.markup.markup import heading_place
from searchmcp.extract.formats.organizer.content_lines import Line, content_lines
from searchmcp.extract.items import Item, Member, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

_ENTRIES = frozenset(("VEVENT", "VTODO", "VJOURNAL", "VCARD"))
_MACHINERY = frozenset(("VTIMEZONE", "VALARM"))
_UNSEEN = re.compile(
    r"UID|DTSTAMP|SEQUENCE|PRODID|VERSION|CALSCALE|METHOD|TRANSP|CLASS|PRIORITY|CREATED|LAST-MODIFIED|REV|KEY|SOUND"
    r"|RECURRENCE-ID|EXDATE|RELATED-TO|X-WR-(?:TIMEZONE|RELCALID)|X-ABUID|X-ABADR|X-MS-OL.*|X-(?:MICROSOFT|APPLE|MOZ)-.*"
)
_TIMES = frozenset(("DTSTART", "DTEND", "DUE", "COMPLETED", "RDATE", "BDAY", "ANNIVERSARY"))
_TIME = re.compile(r"\b(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z?))?\b")
_PICTURES = frozenset(("PHOTO", "LOGO", "X-MS-CARDPICTURE"))
# Apple's names for the usual labels, such as _$!<Home>!$_.
_APPLE_LABEL = re.compile(r"_\$!<(.*)>!\$_")


def read(source: Source) -> Iterator[Item]:
    entry: list[Line] = []
    inside: list[str] = []
    for line in content_lines(source.read()):
        component = line.value.strip().upper() if line.name in ("BEGIN", "END") else ""
        if component in _ENTRIES:
            yield from _entry_items(entry)
            entry = []
        if line.name == "BEGIN":
            inside.append(component)
        elif line.name == "END":
            del inside[-1:]
        elif line.name == "X-WR-CALNAME":
            yield Property("title", line.text())
        elif _MACHINERY.isdisjoint(inside[-2:]) and not _UNSEEN.fullmatch(line.name):
            entry.append(line)
    yield from _entry_items(entry)
    if inside:
        yield Problem("damaged (the file ends before its last entry does)")


def _entry_items(lines: list[Line]) -> Iterator[Item]:
    by_name = {line.name: line for line in lines}
    title = by_name.get("SUMMARY") or by_name.get("FN") or by_name.get("N")
    heading = _shown(title) if title else ""
    place = heading_place(heading)
    paragraphs = [heading]
    for line in lines:
        try:
            file = line.file()
        except ValueError:
            yield Problem("damaged (an attached file cannot be decoded)")
            continue
        if file is not None:
            yield from _file_items(line, file, place)
        elif line is not title and not _repeats(line, heading, by_name):
            paragraphs.append(_shown(line))
    if text := "\n\n".join(filter(None, paragraphs)):
        yield Block(text + "\n\n", place)


def _repeats(line: Line, heading: str, by_name: dict[str, Line]) -> bool:
    """Whether this is a second form of the description or of the name, which would be counted twice."""
    if line.name == "X-ALT-DESC":
        return "DESCRIPTION" in by_name and bool(by_name["DESCRIPTION"].text())
    return line.name == "N" and all(field in heading for field in line.fields())


def _shown(line: Line) -> str:
    if line.name in _TIMES:
        return _time(line)
    if line.name == "N":
        family, given, middle, prefix, suffix, *_ = *line.fields(), "", "", "", ""
        return " ".join(filter(None, (prefix, given, middle, family, suffix)))
    if line.name in ("ADR", "ORG"):
        return ", ".join(filter(None, line.fields()))
    if line.name in ("ATTENDEE", "ORGANIZER"):
        address = re.sub(r"(?i)^mailto:", "", line.text())
        name = line.parameters.get("CN", address)
        return address if name == address else f"{name} <{address}>"
    text = _APPLE_LABEL.sub(r"\1", line.text())
    # Google Calendar writes HTML in the plain description too.
    if line.name == "X-ALT-DESC" or (line.name == "DESCRIPTION" and re.search(r"</(?:a|b|i|u|p|li|span)>|<br>", text)):
        from searchmcp.extract.formats.markup.html import html_blocks

        blocks = html_blocks(text if line.name == "X-ALT-DESC" else text.replace("\n", "<br>"))
        return "".join(block.text for block in blocks if isinstance(block, Block)).strip()
    return text


def _time(line: Line) -> str:
    """As 2026-03-04 09:00, so that a search by date finds it."""
    value = line.text()
    if line.name == "DTEND" and len(value) == len("20260304"):
        # An event of whole days is stored as ending on the day after its last.
        with suppress(ValueError, OverflowError):
            return str(date.fromisoformat(value) - timedelta(days=1))
    return f"{_TIME.sub(_with_separators, value)} {line.parameters.get('TZID', '')}".strip()


def _with_separators(time: re.Match[str]) -> str:
    year, month, day, hour, minute, is_utc = time.groups()
    clock = f" {hour}:{minute}" if hour else ""
    return f"{year}-{month}-{day}{clock}{' UTC' if is_utc else ''}"


def _file_items(line: Line, file: bytes, place: str) -> Iterator[Item]:
    if line.name in _PICTURES:
        from searchmcp.extract.formats.media.image import embedded

        if picture := embedded(file, place):
            yield picture
    else:
        name = next((value for key, value in line.parameters.items() if key.endswith("FILENAME")), "attachment")
        yield Member(name, partial(io.BytesIO, file), len(file))
